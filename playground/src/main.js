// The page: it joins the editor, the runner and the view.
import { Editor } from "./editor.js";
import { listenToKeys, listenToPointers } from "./input.js";
import { EXAMPLES, LEVEL, programFor } from "./programs.js";
import { Runner } from "./runner.js";
import { keep, keepLevel, recall, recallLevel } from "./store.js";
import { View } from "./view.js";

const RELOAD_DELAY_MS = 500;
const LONGEST_FRAME = 0.1;

/** @type {(selector: string) => any} */
const find = (selector) => document.querySelector(selector);

const programs = { ...EXAMPLES };
/** @type {import("./runner.js").Files} */
let levelFiles = {};
let chosen = "";
/** @type {import("./runner.js").Call[]} */
let calls = [];
let [isPaused, lastFrame, reloadTimer, faultyLine, cost, updates] = [false, 0, 0, 0, 0, 0];

const view = new View(find("#view"));
const runner = new Runner(receive);
const editor = new Editor(find("#editor"), (text) => {
  const isEdited = text !== programs[chosen].source;
  find("#revert").hidden = !isEdited;
  showState("loading", keep("edits." + chosen, isEdited ? text : null) ? "Editing" : "This browser cannot save edits");
  clearTimeout(reloadTimer);
  reloadTimer = window.setTimeout(run, RELOAD_DELAY_MS);
});

/** @type {(state: string, words: string) => void} */
function showState(state, words) {
  find("#state").dataset.state = state;
  find("#state").textContent = words;
}

/** @param {string} error with a traceback, or empty for none */
function showError(error) {
  const message = error.split("\nstack traceback")[0];
  faultyLine = Number(error.match(/main\.lua:(\d+):/)?.[1] ?? 0);
  const cause = message.replace(/^.*?main\.lua:\d+: /, "");
  editor.mark(faultyLine, cause);
  Object.assign(find("#error"), { hidden: !error, textContent: faultyLine ? `Line ${faultyLine}: ${cause}` : cause });
  if (error) showState("failed", faultyLine ? `Stopped at line ${faultyLine}` : "Stopped");
}

/** @param {string} text */
function log(text) {
  const output = find("#log");
  output.textContent = (output.textContent + text).slice(-8000);
  output.scrollTop = output.scrollHeight;
}

function run() {
  clearTimeout(reloadTimer);
  [calls, cost, updates] = [[], 0, 0];
  find("#log").textContent = "";
  showError("");
  showState("loading", "Loading");
  runner.start(editor.text, chosen === LEVEL ? levelFiles : {}).catch((error) => showError(String(error)));
}

/** @param {string} line of an NPC's explanation */
function thought(line) {
  const className = line.includes(": running") ? "running" : "";
  return Object.assign(document.createElement("div"), { textContent: line, className });
}

/** @param {import("./runner.js").Reply} reply */
function receive(reply) {
  view.take(reply);
  if (reply.log) log(reply.log);
  if (reply.error) {
    log(reply.error.split("\nstack traceback")[0] + "\n");
    return showError(reply.error);
  }
  if (reply.bounds) showState("running", "Running. Edit the code, and it reloads");
  if (reply.hint) find("#hint").textContent = reply.hint;
  if (reply.mind !== undefined) {
    const [title, ...rest] = reply.mind.split("\n");
    find("#mind").hidden = !reply.mind;
    find("#mind h2").textContent = title;
    find("#mind pre").replaceChildren(...rest.map(thought));
  }
  if (reply.cost) {
    // The first updates also load code, so they are soon forgotten.
    cost += (reply.cost[0] - cost) * (++updates < 4 ? 1 : Math.max(0.02, 1 / (updates - 2)));
    find("#cost b").textContent = `${cost.toFixed(2)} ms`;
    find("#cost span").textContent = `an update, ${reply.cost[1]} NPCs`;
  }
}

/** @param {number} now */
function frame(now) {
  if (runner.isReady) {
    const dt = isPaused ? 0 : Math.min((now - lastFrame) / 1000, LONGEST_FRAME);
    const layers = Object.keys(view.layers).filter((name) => view.layers[name]);
    runner.send([...calls, ["frame", dt, layers.join(" ")]]);
    [calls, lastFrame] = [[], now];
  }
  view.draw();
  requestAnimationFrame(frame);
}

/** @param {string} name */
function choose(name) {
  chosen = name;
  keep("chosen", name);
  find("#examples").replaceChildren(
    ...Object.entries(programs).map(([key, { title }]) => new Option(title, key, false, key === name)),
  );
  editor.open(recall("edits." + name) ?? programs[name].source);
  find("#revert").hidden = editor.text === programs[name].source;
  view.camera.reset();
  run();
}

/** A level that is opened again, after a change in its editor, keeps the edits to its program. @param {FileList} list */
async function openLevel(list) {
  if (list.length === 0) return;
  const files = await Promise.all([...list].map(async (file) => [file.name, new Uint8Array(await file.arrayBuffer())]));
  levelFiles = Object.fromEntries(files);
  const program = programFor(Object.keys(levelFiles));
  const edits = recall("edits." + LEVEL);
  if (programs[LEVEL] && programs[LEVEL].title !== program.title) {
    keep("aside." + programs[LEVEL].title, edits ?? null);
    keep("edits." + LEVEL, recall("aside." + program.title) ?? null);
  }
  programs[LEVEL] = program;
  await keepLevel(levelFiles);
  choose(LEVEL);
}

/** @param {import("./runner.js").Call} call */
function queue(call) {
  if (call[0] === "drag" && calls.at(-1)?.[0] === "drag") calls.pop();
  calls.push(call);
}

listenToPointers(view, queue);
listenToKeys(view.canvas, queue);
for (const box of find("#layers").querySelectorAll("input")) {
  (box.onchange = () => (view.layers[box.name] = box.checked))();
}
for (const tab of find("nav").children) tab.onclick = () => (document.body.dataset.pane = tab.dataset.pane);
find("#examples").onchange = () => choose(find("#examples").value);
find("#files").onchange = () => openLevel(find("#files").files).then(() => (find("#files").value = ""));
find("#revert").onclick = () => editor.replace(programs[chosen].source);
find("#restart").onclick = run;
find("#close").onclick = () => queue(["deselect"]);
find("#pause").onclick = () => find("#pause").setAttribute("aria-pressed", (isPaused = !isPaused));
find("#error").onclick = () => {
  document.body.dataset.pane = "code";
  if (faultyLine) editor.goTo(faultyLine);
};
for (const type of ["dragover", "dragleave", "drop"]) {
  /** @param {any} event */
  const listener = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation(); // or the editor would paste the file
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") openLevel(event.dataTransfer.files);
  };
  addEventListener(type, listener, true);
}

levelFiles = (await recallLevel()) ?? {};
if (Object.keys(levelFiles).length > 0) programs[LEVEL] = programFor(Object.keys(levelFiles));
const last = recall("chosen") ?? "";
choose(Object.hasOwn(programs, last) ? last : "heist");
requestAnimationFrame(frame);
