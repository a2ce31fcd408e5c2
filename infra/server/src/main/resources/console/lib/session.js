// The browser keeps only a session, which ends by itself and with its token. A ticket or a pasted token is exchanged at once.
import { call, problemOf } from './http.js';
import { state, update } from './state.js';

const KEY = 'holdfast.session';
const ROLES = ['viewer', 'operator', 'admin'];

export const session = () => localStorage.getItem(KEY) ?? '';

/** Takes up the link's ticket, or else the session of an earlier visit or of another tab. */
export function resume() {
  addEventListener('hashchange', redeemTicket);
  addEventListener('storage', (event) => (event.key === KEY || event.key === null) && settle(''));
  if (!redeemTicket()) settle('');
}

function redeemTicket() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get('ticket');
  if (ticket) {
    history.replaceState(null, '', '#/');
    void signIn(ticket, 'That link has been used or has expired. Run holdfast console for another.');
  }
  return Boolean(ticket);
}

/** @type {(token: string, ifUnknown: string) => Promise<void>} */
export async function signIn(token, ifUnknown) {
  if (!/^[!-~]+$/.test(token)) return settle(ifUnknown);
  try {
    /** @type {Api['ConsolePass']} */
    const pass = await call(token, { method: 'POST', path: 'console/sessions' });
    localStorage.setItem(KEY, pass.token);
    settle('');
  } catch (error) {
    const problem = problemOf(error);
    settle(problem.status === 401 ? ifUnknown : problem.detail);
  }
}

export async function signOut() {
  const ending = call(session(), { method: 'POST', path: 'console/sign-out' });
  forget('');
  await ending.catch(() =>
    update({ signInNote: 'This browser has forgotten the session, but the server could not be told to end it.' }),
  );
}

/** @param {string} note */
function forget(note) {
  localStorage.removeItem(KEY);
  settle(note);
}

/** @param {string} signInNote */
function settle(signInNote) {
  update({
    signed: session() ? 'in' : 'out',
    signInNote,
    identity: null,
    loaded: null,
    refusal: null,
    outage: null,
    dialog: null,
    notices: [],
  });
  dispatchEvent(new Event('session'));
}

/**
 * A call with the session, which is dropped if the server no longer takes it.
 * @type {(request: Change, options?: Parameters<typeof call>[2]) => Promise<any>}
 */
export async function send(request, options = {}) {
  const used = session();
  try {
    return await call(used, request, options);
  } catch (error) {
    if (problemOf(error).status === 401 && used !== '' && used === session()) {
      forget('Your session has ended.');
    }
    throw error;
  }
}

/** @type {Read} */
export const read = (path, query) => send({ method: 'GET', path, query });

/**
 * Only for what to offer. The server decides.
 * @param {Role} role
 */
export const may = (role) => ROLES.indexOf(state.identity?.role ?? '') >= ROLES.indexOf(role);
