// Tells how the changes that were made from this tab turn out.
import { title } from './format.js';
import { state, update } from './state.js';

const GOOD_NEWS_MILLIS = 6000;
const MAX_NOTICES = 5;
/**
 * What it means when one of these succeeds without a step.
 * @type {Record<string, string>}
 */
const ALREADY = { detach: 'that attachment had already ended', 'delete-snapshot': 'the snapshot was already gone' };

/** @param {Notice} notice */
export function notify(notice) {
  update({ notices: [...state.notices.filter(({ id }) => id !== notice.id), notice].slice(-MAX_NOTICES) });
  if (notice.tone === 'good') setTimeout(() => dismiss(notice.id), GOOD_NEWS_MILLIS);
}

/** @param {string} gone */
export function dismiss(gone) {
  update({ notices: state.notices.filter(({ id }) => id !== gone) });
}

/** @type {(operation: Operation, cancelled?: boolean) => void} */
export function report(operation, cancelled = false) {
  const [tone, outcome] = outcomeOf(operation, cancelled);
  notify({
    id: operation.id,
    tone,
    operation,
    cancelled,
    text: `${title(operation.kind)} ${operation.target}: ${outcome}. ${operation.reason?.detail ?? ''}`.trim(),
  });
}

/** @type {(operation: Operation, cancelled: boolean) => [Tone, string]} */
function outcomeOf({ kind, state: outcome, reason, steps }, cancelled) {
  if (cancelled && !reason) {
    const standing = outcome === 'running' ? 'goes on' : `has ${outcome}`;
    return [outcome === 'running' ? 'busy' : 'warn', `too late to cancel. It ${standing}, and nothing was undone`];
  } else if (outcome === 'succeeded') {
    return steps.length === 0 && kind in ALREADY ? ['warn', `nothing was done, as ${ALREADY[kind]}`] : ['good', outcome];
  }
  const told = cancelled && reason?.code !== 'cancelled' ? `${outcome}, with nothing left to cancel` : outcome;
  return [outcome === 'running' ? 'busy' : outcome === 'compensated' ? 'undone' : 'bad', told];
}

/** @param {Read} read */
export async function reviewNotices(read) {
  const open = () => state.notices.filter(({ tone }) => tone === 'busy');
  if (open().length > 0) {
    const ids = open().map(({ id }) => id);
    /** @type {Page<Operation>} */
    const { items } = await read('operations', { id: ids.join() });
    for (const operation of items) {
      const notice = open().find(({ id }) => id === operation.id);
      if (notice && operation.state !== 'running') report(operation, notice.cancelled);
    }
  }
}
