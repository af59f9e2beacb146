// Runs programs in a worker, so that nothing they do can hang the page.

/** @typedef {Record<string, Uint8Array>} Files by name */
/** @typedef {[name: string, ...values: (number | string)[]]} Call of a function in stage.lua */
/** @typedef {Record<string, any>} Reply what stage.lua sent, by key: text, bytes, or numbers as a Float64Array */

// host.c stops a loop in Lua sooner, at its line. This is for what cannot be interrupted, such as a string pattern.
const PATIENCE_MS = 20000;

export class Runner {
  /** @type {Worker | undefined} */
  #worker;
  #watchdog = 0;
  isBusy = false;

  /** @param {(reply: Reply) => void} onReply */
  constructor(onReply) {
    this.onReply = onReply;
    this.module = WebAssembly.compileStreaming(fetch("prowl.wasm"));
  }

  /**
   * Each run has a worker of its own, so nothing is left of the last.
   * @param {string} source
   * @param {Files} files
   */
  async start(source, files) {
    const module = await this.module;
    this.#stop();
    this.#worker = new Worker("worker.js");
    this.#worker.onmessage = ({ data }) => {
      clearTimeout(this.#watchdog);
      this.isBusy = false;
      if (data.error) this.#stop();
      this.onReply(data);
    };
    this.#worker.onerror = (event) => this.#fail(event.message ?? "the worker could not be started");
    this.#post({ module, files, calls: [["start", source]] });
  }

  get isReady() {
    return this.#worker !== undefined && !this.isBusy;
  }

  /** @param {Call[]} calls */
  send(calls) {
    this.#post({ calls });
  }

  /** @param {object} message */
  #post(message) {
    this.isBusy = true;
    this.#watchdog = window.setTimeout(
      () => this.#fail(`stopped after ${PATIENCE_MS / 1000} s with no answer`),
      PATIENCE_MS,
    );
    this.#worker?.postMessage(message);
  }

  /** @param {string} error */
  #fail(error) {
    this.#stop();
    this.onReply({ error });
  }

  #stop() {
    clearTimeout(this.#watchdog);
    if (this.#worker) this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker?.terminate();
    this.#worker = undefined;
  }
}
