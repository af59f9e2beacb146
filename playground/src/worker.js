// The worker: Lua and Prowl as WebAssembly. Each message is a list of calls, and gets one reply.
/** @type {any} */
const scope = self;
scope.importScripts("prowl.js");

/** @type {any} */
let host;
/** @type {import("./runner.js").Reply} */
let reply = {};

/**
 * @param {WebAssembly.Module} module
 * @param {import("./runner.js").Files} files
 */
async function start(module, files) {
  /** @param {string} line */
  const print = (line) => void (reply.log = ((reply.log ?? "") + line + "\n").slice(-4000));
  host = await scope.createProwl({
    print,
    printErr: print,
    /** @type {(key: string, value: unknown) => void} */
    receive: (key, value) => void (reply[key] = value),
    /** @type {(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void) => object} */
    instantiateWasm(imports, done) {
      WebAssembly.instantiate(module, imports).then(done);
      return {};
    },
  });
  for (const [name, bytes] of Object.entries(files)) host.FS.writeFile(name, bytes);
}

/** @param {import("./runner.js").Call} call */
function perform([name, ...values]) {
  const text = host.allocateUTF8(values.find((value) => typeof value === "string") ?? "");
  const [a = 0, b = 0, c = 0] = values.filter((value) => typeof value === "number");
  host.ccall("host_call", null, ["string", "number", "number", "number", "number"], [name, a, b, c, text]);
  host._free(text);
}

/** @param {MessageEvent} message */
scope.onmessage = async ({ data }) => {
  reply = {};
  try {
    if (data.module) await start(data.module, data.files);
    for (const call of data.calls) if (!reply.error) perform(call);
  } catch (error) {
    reply.error = String(error);
  }
  scope.postMessage(reply);
};
