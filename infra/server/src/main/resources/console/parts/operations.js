import { el } from '../lib/dom.js';
import { lasted, title } from '../lib/format.js';
import { table } from './table.js';
import { badge, link, muted, nodeLink, progress, volumeLink, when } from './widgets.js';

/** @param {Operation} operation */
export const targetLink = ({ target, targetId }) =>
  targetId.startsWith('vol-') ? volumeLink(target) : targetId.startsWith('node-') ? nodeLink(target) : target;

/** @param {PastOperation} operation */
export const operationLink = (operation) => link(`operations/${operation.id}`, title(operation.kind));

/** @param {Operation[]} operations */
export const anyRunning = (operations) => operations.some(({ state }) => state === 'running');

/** @param {Operation} operation */
function remark(operation) {
  if (operation.progress) return progress(operation.progress);
  if (operation.waitingOn) return muted(`Waits on ${operation.waitingOn}`);
  return operation.reason ? muted(operation.reason.detail) : note(operation);
}

/** @type {(operations: Operation[], ifNone: string) => VNode} */
export const operationTable = (operations, ifNone) =>
  table(
    operations,
    {
      Operation: operationLink,
      Target: targetLink,
      State: (operation) => badge(operation.state),
      Started: (operation) => when(operation.startedAt),
      Time: lasted,
      By: (operation) => operation.actor,
      Detail: (operation) => el('div.wraps', null, remark(operation)),
    },
    ifNone,
  );

/**
 * Only a caller's words are quoted, and not Holdfast's account of its own work.
 * @param {Operation} operation
 */
export function note({ actor, note: text }) {
  return text && el(actor === 'holdfast' ? 'span.muted' : 'q.muted', null, text);
}
