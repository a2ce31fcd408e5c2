import { withQuery } from './route.js';

/** A server may take 10 s to say that its views lag. */
const PATIENCE_MILLIS = 12_000;

/** A refusal or, with the status 0, no answer. */
export class Failure extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

/**
 * @param {unknown} error
 * @returns {Problem}
 */
export const problemOf = (error) =>
  error instanceof Failure
    ? error.problem
    : { status: 400, code: 'console', detail: error instanceof Error ? error.message : String(error) };

/**
 * Whether it says nothing about what was asked.
 * @param {Problem} problem
 */
export const isOutage = (problem) => problem.status === 0 || problem.status === 429 || problem.status >= 500;

/** @type {(path: string, query?: Query) => string} */
export const urlOf = (path, query) => withQuery(`../v1/${path}`, query);

/**
 * @param {string} token
 * @param {Change} request
 * @param {{headers?: Record<string, string>, signal?: AbortSignal, patienceMillis?: number}} [options]
 * @returns {Promise<any>}
 */
export async function call(token, request, options = {}) {
  const { headers, signal, patienceMillis = PATIENCE_MILLIS } = options;
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), patienceMillis);
  signal?.addEventListener('abort', () => stop.abort());
  let response;
  let answer;
  try {
    response = await fetch(urlOf(request.path, request.query), {
      method: request.method,
      headers: { ...headers, Authorization: `Bearer ${token}` },
      body: request.body && JSON.stringify(request.body),
      cache: 'no-store',
      signal: stop.signal,
    });
    answer = await response.json();
  } catch {
    const detail =
      response && !response.ok ? `The server answered HTTP ${response.status}.` : 'The server does not answer.';
    throw new Failure({ status: 0, code: 'no-answer', detail });
  } finally {
    clearTimeout(timer);
  }
  if (!response.ok && !answer.operation) {
    throw new Failure({
      code: 'unknown',
      detail: `The server answered HTTP ${response.status}.`,
      ...answer,
      status: response.status,
    });
  }
  return answer;
}

/**
 * Null in place of a 404.
 * @template T
 * @param {Promise<T>} answer
 */
export const unlessMissing = (answer) =>
  answer.catch((error) => (problemOf(error).status === 404 ? null : Promise.reject(error)));

/**
 * Every page of a list that is known to be short.
 * @type {<T>(read: Read, path: string, query?: Query) => Promise<T[]>}
 */
export async function readAll(read, path, query = {}) {
  const items = [];
  for (let after = ''; after !== null;) {
    const page = await read(path, { ...query, limit: 1000, after });
    items.push(...page.items);
    after = page.next;
  }
  return items;
}
