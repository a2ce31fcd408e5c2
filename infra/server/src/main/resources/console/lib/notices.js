// Tells how the changes that were made from this tab turn out.
import { title } from './format.js';
import { state, update } from './state.js';

const GOOD_NEWS_MILLIS = 6000;
const MAX_NOTICES = 5;

/** @param {Notice} notice */
export function notify(notice) {
  update({ notices: [...state.notices.filter(({ id }) => id !== notice.id), notice].slice(-MAX_NOTICES) });
  if (notice.tone === 'good') setTimeout(() => dismiss(notice.id), GOOD_NEWS_MILLIS);
}

/** @param {string} gone */
export function dismiss(gone) {
  update({ notices: state.notices.filter(({ id }) => id !== gone) });
}

/** @param {Operation} operation */
export function report(operation) {
  const { id, state: outcome, reason } = operation;
  const tone =
    outcome === 'running' ? 'busy' : outcome === 'succeeded' ? 'good' : outcome === 'compensated' ? 'undone' : 'bad';
  notify({
    id,
    tone,
    operation,
    text: `${title(operation.kind)} ${operation.target}: ${outcome}. ${reason?.detail ?? ''}`.trim(),
  });
}

/** @param {Read} read */
export async function reviewNotices(read) {
  const open = () => state.notices.filter(({ tone }) => tone === 'busy').map(({ id }) => id);
  if (open().length > 0) {
    /** @type {Page<Operation>} */
    const { items } = await read('operations', { id: open().join() });
    items.filter((operation) => operation.state !== 'running' && open().includes(operation.id)).forEach(report);
  }
}
