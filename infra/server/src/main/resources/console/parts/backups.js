import { backUp, deleteBackup, restore, verify } from '../actions/backup.js';
import { backupsOn } from '../lib/backups.js';
import { el } from '../lib/dom.js';
import { bytes, duration } from '../lib/format.js';
import { action } from './dialog.js';
import { table } from './table.js';
import { badge, card, empty, facts, link, muted, when } from './widgets.js';

/** @type {Record<string, (backup: Backup) => Child>} */
export const BACKUP_COLUMNS = {
  Name: ({ name, schedule }) => [name, schedule && muted(` · ${schedule}`)],
  Target: ({ target }) => target,
  Taken: ({ state, takenAt }) => (state === 'ready' && takenAt ? when(takenAt) : badge(state)),
  Size: ({ sizeBytes }) => bytes(sizeBytes),
  Uploaded: ({ uploadedBytes }) => uploadedBytes !== null && bytes(uploadedBytes),
  Actions: (backup) =>
    ['ready', 'damaged'].includes(backup.state) && [
      backup.state === 'ready' && action('Restore', 'operator', () => restore(backup), 'small'),
      action('Verify', 'operator', () => verify(backup), 'small'),
      action('Delete', 'operator', () => deleteBackup(backup), 'small'),
    ],
};

/**
 * It says that there are no backups only if every target has said so.
 * @type {(listing: import('../lib/backups.js').Listing, columns: typeof BACKUP_COLUMNS, ifNone: string) => Child}
 */
export const backupTable = ({ backups, unread }, columns, ifNone) => [
  unread.map(({ target, problem }) =>
    problem
      ? el('p.problem.inset', null, `This list may be incomplete. ${problem.detail}`)
      : empty(`Reading ${target}…`),
  ),
  (backups.length > 0 || unread.length === 0) && table(backups, columns, ifNone),
];

/**
 * Without the backups of other volumes that had its name.
 * @type {(volume: Volume, targets: Target[]) => VNode}
 */
export function backupsCard(volume, targets) {
  const { Name, Target, Taken, Actions } = BACKUP_COLUMNS;
  const { backups, unread } = backupsOn(targets, volume.name);
  const own = backups.filter(({ volumeId }) => volumeId === volume.id);
  return card(
    'Backups',
    el(
      'div.backups',
      null,
      backupTable({ backups: own, unread }, { Name, Target, Taken, Actions }, 'It has no backups.'),
    ),
    action('Back up', 'operator', () => backUp(volume), 'small'),
  );
}

/** @type {(volume: Volume, targets: Target[]) => Child} */
export function standbyCard({ standby }, targets) {
  if (!standby) return null;
  const trouble = standby.trouble ?? targets.find(({ name }) => name === standby.target)?.trouble;
  return card(
    'Standby',
    facts([
      [
        'Follows',
        link('backups', `${standby.volume} on ${standby.target}`, { volume: standby.volume, target: standby.target }),
      ],
      [
        'Behind by',
        standby.takenAt
          ? [duration(Date.now() - Date.parse(standby.takenAt)), muted([' · as of ', when(standby.takenAt)])]
          : 'It holds no backup yet.',
      ],
      ['Trouble', trouble && el('div.problem', null, trouble)],
    ]),
  );
}
