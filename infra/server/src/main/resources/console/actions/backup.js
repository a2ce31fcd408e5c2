import { bytes, fullTime } from '../lib/format.js';
import { readAll } from '../lib/http.js';
import { parseLabels } from '../lib/labels.js';
import { read } from '../lib/session.js';
import { nameForNow } from './snapshot.js';
import { LABELS, newVolume, ofVolume, segment } from './volume.js';

/** @type {(backup: Backup, method: string, rest?: string) => Change} */
const ofBackup = ({ target, id }, method, rest = '') => ({
  method,
  path: `backup-targets/${target}/backups/${id}${rest}`,
});

/** @param {Backup} backup */
const moment = ({ volume, name, takenAt }) => `${volume}@${name}${takenAt ? ` (${fullTime(takenAt)})` : ''}`;

/**
 * For a route that replaces what has the name.
 * @type {(name: string, existing: {name: string}[]) => void}
 */
export function requireFree(name, existing) {
  if (existing.some((each) => each.name === name.toLowerCase())) throw new Error(`The name ${name} is taken.`);
}

/**
 * With a target, this replaces its credentials.
 * @type {(existing: Target[], target?: Target) => Question}
 */
export const setTarget = (existing, target) => ({
  title: target ? `Update the target ${target.name}` : 'Add a backup target',
  text: 'Keep the passphrase outside this cluster. Holdfast cannot show it again, and no other cluster can restore a backup without it.',
  fields: [
    ...(target
      ? []
      : [
          { name: 'name', label: 'Name' },
          { name: 'url', label: 'URL', hint: 's3://BUCKET/PREFIX, or file:///DIRECTORY on every server and node.' },
        ]),
    { name: 'passphrase', label: 'Passphrase', type: 'password' },
    { name: 'again', label: 'Passphrase again', type: 'password' },
    ...(target?.url.startsWith('file:') ? [] : s3Fields(target)),
  ],
  confirm: target ? 'Save' : 'Add',
  change({ name, url, passphrase, again, endpoint, region, accessKey, secretKey }) {
    // A slip that nobody can see would make a new target's backups useless.
    if (passphrase !== again) throw new Error('The two passphrases differ.');
    if (!target) requireFree(name, existing);
    return {
      method: 'PUT',
      path: `backup-targets/${target?.name ?? segment(name)}`,
      body: {
        url: target?.url ?? url,
        passphrase,
        endpoint: endpoint || undefined,
        region: region || undefined,
        accessKey: accessKey || undefined,
        secretKey: secretKey?.trim() || undefined,
      },
    };
  },
});

/** @type {(target?: Target) => Field[]} */
const s3Fields = (target) => [
  {
    name: 'endpoint',
    label: 'S3 endpoint',
    optional: true,
    value: target?.endpoint ?? '',
    hint: "Empty for Amazon's.",
  },
  { name: 'region', label: 'S3 region', optional: true, value: target?.region ?? '' },
  { name: 'accessKey', label: 'S3 access key', optional: true },
  { name: 'secretKey', label: 'S3 secret key', optional: true, type: 'password' },
];

/** @type {(target: Target) => Question} */
export const removeTarget = ({ name, url }) => ({
  title: `Remove the target ${name}`,
  text: `Its backups stay at ${url}. To use them again, you need the passphrase.`,
  fields: [
    {
      name: 'owed',
      label: 'Unfinished clean-ups',
      choices: [
        { value: 'refuse', label: 'Keep the target if there are any' },
        { value: 'force', label: 'Give them up, as when the target is lost' },
      ],
    },
  ],
  typed: name,
  confirm: 'Remove',
  danger: true,
  change: ({ owed }) => ({ method: 'DELETE', path: `backup-targets/${name}`, query: { force: String(owed === 'force') } }),
});

/** @type {() => Promise<Field>} */
export async function targetChoice() {
  /** @type {Target[]} */
  const targets = await readAll(read, 'backup-targets');
  if (targets.length === 0) throw new Error('There is no backup target. An admin can add one on the Backups page.');
  return { name: 'target', label: 'Target', choices: targets.map(({ name }) => ({ value: name, label: name })) };
}

/** @type {(volume: Volume) => Promise<Question>} */
export const backUp = async (volume) => ({
  title: `Back up ${volume.name}`,
  fields: [
    { name: 'name', label: 'Name', value: nameForNow() },
    await targetChoice(),
    {
      name: 'snapshot',
      label: 'Snapshot',
      optional: true,
      choices: [{ value: '', label: 'As it is now' }, ...volume.snapshots.map((value) => ({ value, label: value }))],
    },
  ],
  confirm: 'Back up',
  change: ({ name, target, snapshot }) => ({
    ...ofVolume(volume, 'PUT', `/backups/${segment(name)}`, { target, snapshot: snapshot || undefined }),
    creates: true,
  }),
});

/** @type {(backup: Backup) => Question} */
export const restore = (backup) => ({
  title: `Restore ${backup.volume}@${backup.name}`,
  text: `A new volume of ${bytes(backup.sizeBytes)} gets the data and the labels of ${moment(backup)}.`,
  fields: [
    { name: 'name', label: 'Name' },
    {
      name: 'as',
      label: 'Restore as',
      choices: [
        { value: 'ordinary', label: 'An ordinary volume' },
        { value: 'standby', label: 'A standby' },
      ],
      hint: `A standby follows the later backups of ${backup.volume}. It cannot be attached until you promote it.`,
    },
    { name: 'replicas', label: 'Replicas', type: 'number', optional: true, hint: 'Empty for as many as the original.' },
    { ...LABELS, label: 'More labels' },
  ],
  confirm: 'Restore',
  change: ({ name, as, replicas, labels }) =>
    newVolume(name, {
      replicaCount: replicas ? Number(replicas) : undefined,
      labels: parseLabels(labels),
      from: { target: backup.target, backup: backup.id, standby: as === 'standby' || undefined },
    }),
});

/** @type {(backup: Backup) => Question} */
export const verify = (backup) => ({
  title: `Verify ${backup.volume}@${backup.name}`,
  text: `A node reads all of ${moment(backup)} from ${backup.target}, and checks it.`,
  confirm: 'Verify',
  change: () => ofBackup(backup, 'POST', '/verify'),
});

/** @type {(backup: Backup) => Question} */
export const deleteBackup = (backup) => ({
  title: `Delete ${backup.volume}@${backup.name}`,
  text: `No cluster can then restore ${moment(backup)} from ${backup.target}. Other backups stay whole.`,
  typed: backup.volume,
  confirm: 'Delete',
  danger: true,
  change: () => ofBackup(backup, 'DELETE'),
});

/** @type {(volume: Volume) => Question} */
export const promote = (volume) => ({
  title: `Promote ${volume.name}`,
  text: `It stops following the backups of ${volume.standby?.volume}, for good, and can then be attached.`,
  fields: [
    {
      name: 'from',
      label: 'Go on from',
      choices: [
        { value: 'newest', label: 'The newest backup on the target' },
        { value: 'held', label: 'The backup that it holds, as when the target is lost' },
      ],
    },
  ],
  confirm: 'Promote',
  change: ({ from }) => ofVolume(volume, 'POST', '/promote', { force: from === 'held' }),
});
