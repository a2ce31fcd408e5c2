// Keeps the current page's data fresh. An event only says that something changed, and the page is read again, so the
// console has no fold of its own that could differ from the server's.
import { isOutage, problemOf } from './http.js';
import { reviewNotices } from './notices.js';
import { currentRoute, href, pathOf } from './route.js';
import { send } from './session.js';
import { state, update } from './state.js';

const AFTER_EVENT_MILLIS = 250;
const MOVING_MILLIS = 1000;
const RETRY_MILLIS = 2000;
const IDLE_MILLIS = 5000;
const SLOW_MILLIS = 3000;

/** @type {(route: Route) => View<any>} */
let pageFor;
/** @type {AbortController | null} */
let running = null;
let timer = 0;
let dueAt = Infinity;
let tookMillis = 0;
let outdated = false;
let wanted = '';

/** @param {typeof pageFor} pages */
export function startLoading(pages) {
  pageFor = pages;
  addEventListener('hashchange', () => (keyOf(currentRoute()) === wanted ? update({}) : load()));
  addEventListener('session', load);
  document.addEventListener('visibilitychange', load);
  void load();
}

/** However many events come, a console keeps the server busy for at most a third of the time. */
export function refreshSoon() {
  outdated = true;
  if (!running) loadIn(Math.max(AFTER_EVENT_MILLIS, 2 * tookMillis));
}

/**
 * The timeline's `at` only moves its cursor.
 * @param {Route} route
 */
const keyOf = (route) => href(pathOf(route), { ...route.query, at: route.query.at && 'some' });

/** @param {number} millis */
function loadIn(millis) {
  if (performance.now() + millis < dueAt) {
    clearTimeout(timer);
    dueAt = performance.now() + millis;
    timer = setTimeout(load, millis);
  }
}

async function load() {
  clearTimeout(timer);
  dueAt = Infinity;
  running?.abort();
  running = null;
  const route = currentRoute();
  if (keyOf(route) !== wanted) update({ refusal: null });
  wanted = keyOf(route);
  if (state.signed !== 'in' || document.hidden) return;

  const mine = (running = new AbortController());
  const started = performance.now();
  const slow = setTimeout(() => running === mine && update({ slow: true }), SLOW_MILLIS);
  outdated = false;
  const outcome = await fetchPage(route, mine.signal);
  clearTimeout(slow);
  if (running !== mine) return;

  running = null;
  tookMillis = outcome.outage ? 0 : performance.now() - started;
  update({ ...outcome, slow: false });
  const moving = outcome.loaded && pageFor(route).moving?.(outcome.loaded.data);
  loadIn(
    Math.max(2 * tookMillis, moving ? MOVING_MILLIS : state.following && !outcome.outage ? IDLE_MILLIS : RETRY_MILLIS),
  );
  if (outdated && !outcome.outage) refreshSoon();
}

/** @type {(route: Route, signal: AbortSignal) => Promise<Partial<typeof state>>} */
async function fetchPage(route, signal) {
  /** @type {Read} */
  const read = (path, query) => send({ method: 'GET', path, query }, { signal });
  try {
    const [data] = await Promise.all([
      pageFor(route).load(read, route),
      state.identity ?? read('whoami').then((identity) => update({ identity })),
      reviewNotices(read),
    ]);
    return { loaded: { path: pathOf(route), route, data, at: Date.now() }, refusal: null, outage: null };
  } catch (error) {
    const problem = problemOf(error);
    return isOutage(problem) ? { outage: problem } : { refusal: problem, outage: null };
  }
}
