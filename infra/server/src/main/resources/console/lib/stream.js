// Follows the event stream. EventSource cannot send a bearer token, so this reads it with fetch.
import { urlOf } from './http.js';
import { refreshSoon } from './loader.js';
import { session } from './session.js';
import { state, update } from './state.js';

/** The server writes a comment every 15 s. */
const SILENCE_MILLIS = 25_000;
const RETRY_MILLIS = 2000;

/** @type {AbortController | null} */
let current = null;

export function startFollowing() {
  addEventListener('session', follow);
  // A browser has six connections to a server for all of its tabs, so a hidden one gives its own back.
  document.addEventListener('visibilitychange', follow);
  void follow();
}

async function follow() {
  current?.abort();
  const mine = (current = new AbortController());
  update({ following: false });
  if (state.signed !== 'in' || document.hidden) return;

  await listen(mine).catch(() => {});
  if (current === mine) {
    // The load that this sets off finds out why, and says so.
    if (state.following) refreshSoon();
    update({ following: false });
    setTimeout(() => current === mine && follow(), RETRY_MILLIS * (1 + Math.random()));
  }
}

/** @param {AbortController} stop */
async function listen(stop) {
  let watchdog = setTimeout(() => stop.abort(), SILENCE_MILLIS);
  const response = await fetch(urlOf('events/stream', { after: 'now' }), {
    headers: { Authorization: `Bearer ${session()}` },
    cache: 'no-store',
    signal: stop.signal,
  });
  if (!response.ok || !response.body) return;
  const reader = response.body.getReader();
  // What is said does not matter. The greeting sets off a load too, which covers the events from before it.
  while (!(await reader.read()).done) {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => stop.abort(), SILENCE_MILLIS);
    if (!state.following) update({ following: true });
    refreshSoon();
  }
}
