// The page's side of the worker.

/** @typedef {{ request: object, settle: (answer: any) => void }} Job */

/** Runs one request at a time. Of those that come meanwhile, only the last is run. */
export class Engine {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Job | undefined} */
  #running;
  /** @type {Job | undefined} */
  #next;
  #onProgress;

  /** @param {(fraction: number) => void} onProgress of what is being downloaded */
  constructor(onProgress) {
    this.#onProgress = onProgress;
  }

  /**
   * @param {object} request
   * @returns {Promise<any>} null if it was stopped, or a later request took its place
   */
  ask(request) {
    return new Promise((settle) => {
      this.#next?.settle(null);
      this.#next = { request, settle };
      if (!this.#running) this.#finish(null);
    });
  }

  /** Python cannot be interrupted here, so the next request starts it anew. */
  stop() {
    this.#next?.settle(null);
    this.#next = undefined;
    this.#end(null);
  }

  /** @param {object | null} answer */
  #end(answer) {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#finish(answer);
  }

  /** @param {object | null} answer */
  #finish(answer) {
    this.#running?.settle(answer);
    [this.#running, this.#next] = [this.#next, undefined];
    if (!this.#running) return;
    this.#worker ??= this.#start();
    this.#worker.postMessage(this.#running.request);
  }

  #start() {
    const worker = new Worker("worker.js", { type: "module" });
    const fail = (/** @type {string} */ why) =>
      this.#end({ error: `glslopt could not run: ${why}` });
    worker.onerror = (event) => fail(event.message ?? "its worker did not load");
    worker.onmessage = ({ data }) => {
      if (data.answer) this.#finish(data.answer);
      else if (data.failure) fail(data.failure);
      else this.#onProgress(data.progress);
    };
    return worker;
  }
}
