import { words } from '../lib/format.js';

const CANCELLABLE = [
  'create',
  'attach',
  'rebuild',
  'resync',
  'rejoin',
  'scrub',
  'expand',
  'snapshot',
  'revert',
  'clone',
  'export',
  'backup',
  'follow',
  'promote',
  'verify-backup',
  'drain',
  'start-maintenance',
  'maintenance',
  'remove-node',
  'uninstall',
];

/** @param {Operation} operation */
export const mayBeCancelled = (operation) => operation.state === 'running' && CANCELLABLE.includes(operation.kind);

/**
 * An operation's ID is never reused, so it needs no other pin.
 * @type {(operation: Operation) => Question}
 */
export const cancel = (operation) => ({
  title: `Cancel the ${words(operation.kind)} of ${operation.target}`,
  text: 'It takes no further step. A copy that it has begun is deleted.',
  confirm: 'Cancel it',
  danger: true,
  change: () => ({ method: 'POST', path: `operations/${operation.id}/cancel`, cancels: true }),
});
