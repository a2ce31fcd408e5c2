/** All that the console knows. Every change of it draws the whole screen again, and Preact touches what differs. */
export const state = {
  /** @type {'unknown' | 'out' | 'in'} */
  signed: 'unknown',
  /** Why the user has to sign in. */
  signInNote: '',
  /** @type {Identity | null} */
  identity: null,
  /** @type {{path: string, route: Route, data: unknown, at: number} | null} */
  loaded: null,
  /** @type {Problem | null} Why the server refused what the page asked for. */
  refusal: null,
  /** @type {Problem | null} Why the last load got no usable answer. */
  outage: null,
  slow: false,
  following: false,
  /** @type {{question: Question, sending: boolean, problem: Problem | null} | null} */
  dialog: null,
  help: false,
  /** @type {Notice[]} */
  notices: [],
};

let draw = () => {};
let due = false;

/** @param {() => void} how */
export function drawWith(how) {
  draw = how;
}

/** @param {Partial<typeof state>} changes */
export function update(changes) {
  Object.assign(state, changes);
  if (!due) {
    due = true;
    queueMicrotask(() => {
      due = false;
      draw();
    });
  }
}
