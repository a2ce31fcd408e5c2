import { isOutage, problemOf } from './http.js';
import { withQuery } from './route.js';
import { send } from './session.js';
import { update } from './state.js';

const PATIENCE_MILLIS = 600_000;
const RETRY_MILLIS = 3000;

/** The same question waits this many times as long as its answer took. */
const REST_FACTOR = 5;

/** @type {Read} */
const patiently = (path, query) => send({ method: 'GET', path, query }, { patienceMillis: PATIENCE_MILLIS });

/**
 * A question that may take the server a read of the whole log or of a backup target, and so must not hold up its page.
 * One request is out at a time. Its end draws the screen again, which asks for whatever is wanted by then.
 * @template T
 */
export class SlowRead {
  /** @type {{key: string, path: string, query: Query, answer?: T, problem?: Problem} | null} */
  #last = null;
  #busy = false;
  #quietUntil = 0;
  #fetch;

  /** @param {(read: Read, path: string, query: Query) => Promise<any>} fetch */
  constructor(fetch = (read, path, query) => read(path, query)) {
    this.#fetch = fetch;
  }

  /**
   * The last answer, and whether it is to the same question. A new `version` asks the same question again.
   * @param {string} path
   * @param {Query} query
   * @param {unknown} [version]
   */
  want(path, query, version) {
    const key = JSON.stringify([path, query, version]);
    const repeated = this.#last !== null && withQuery(this.#last.path, this.#last.query) === withQuery(path, query);
    if (!this.#busy && this.#last?.key !== key && (!repeated || Date.now() >= this.#quietUntil))
      void this.#ask(key, path, query);
    return this.#last && { ...this.#last, repeated };
  }

  /**
   * @param {string} key
   * @param {string} path
   * @param {Query} query
   */
  async #ask(key, path, query) {
    const started = Date.now();
    let pause = RETRY_MILLIS;
    this.#busy = true;
    try {
      this.#last = { key, path, query, answer: await this.#fetch(patiently, path, query) };
      pause = REST_FACTOR * (Date.now() - started);
    } catch (error) {
      const problem = problemOf(error);
      this.#last = { key: isOutage(problem) || problem.status === 401 ? '' : key, path, query, problem };
    }
    this.#busy = false;
    this.#quietUntil = Date.now() + pause;
    update({});
    setTimeout(() => update({}), pause + 1);
  }
}
