import { promote } from '../actions/backup.js';
import { clone } from '../actions/snapshot.js';
import {
  attach,
  deleteVolume,
  detach,
  editVolume,
  expand,
  move,
  prefer,
  removeReplica,
  salvage,
  scrub,
} from '../actions/volume.js';
import { el } from '../lib/dom.js';
import { bytes } from '../lib/format.js';
import { readAll, unlessMissing } from '../lib/http.js';
import { labelLines } from '../lib/labels.js';
import { limitsText } from '../lib/limits.js';
import { inSync, replicaState } from '../lib/replicas.js';
import { scheduleText } from '../lib/schedules.js';
import { backupsCard, standbyCard } from '../parts/backups.js';
import { action } from '../parts/dialog.js';
import { ioCard } from '../parts/io.js';
import { anyRunning, operationTable } from '../parts/operations.js';
import { snapshotsCard } from '../parts/snapshots.js';
import { table } from '../parts/table.js';
import { stateOf } from '../parts/volumes.js';
import { whyCard } from '../parts/why.js';
import {
  badge,
  card,
  chips,
  code,
  empty,
  facts,
  link,
  muted,
  nodeLink,
  pageHead,
  progress,
  when,
} from '../parts/widgets.js';

/** @type {View<{volume: Volume | null, snapshots: Snapshot[], targets: Target[], samples: IoSample[], operations: Operation[]}>} */
export const volumePage = {
  title: ({ name }) => name,

  async load(read, { name }) {
    const [volume, snapshots, targets, history, operations] = await Promise.all([
      unlessMissing(read(`volumes/${name}`)),
      unlessMissing(readAll(read, `volumes/${name}/snapshots`)),
      readAll(read, 'backup-targets'),
      unlessMissing(read(`volumes/${name}/io`)),
      read('operations', { volume: name, order: 'newest', limit: 8 }),
    ]);
    return {
      volume,
      snapshots: snapshots ?? [],
      targets,
      samples: history?.samples ?? [],
      operations: operations.items,
    };
  },

  moving: ({ operations }) => anyRunning(operations),

  draw: ({ volume, snapshots, targets, samples, operations }, { name }) => [
    volume
      ? pageHead(name, badge(volume.health), actions(volume))
      : [pageHead(name), empty('There is no volume of this name now.')],
    volume && conditions(volume),
    volume && standbyCard(volume, targets),
    volume && ioCard(volume, samples),
    el(
      'div.columns',
      null,
      el(
        'div.page',
        null,
        volume && [replicas(volume), snapshotsCard(volume, snapshots), backupsCard(volume, targets)],
      ),
      el('div.page', null, volume && details(volume), whyCard('volume', name, { volume: name })),
    ),
    card('Operations', operationTable(operations, 'None.'), link('operations', 'All operations →', { volume: name })),
  ],
};

/** @param {Volume} volume */
const actions = (volume) => [
  volume.attachment
    ? [action('Detach', 'operator', () => detach(volume)), action('Move', 'operator', () => move(volume))]
    : volume.standby
      ? action('Promote', 'operator', () => promote(volume), 'primary')
      : action('Attach', 'operator', () => attach(volume), 'primary'),
  action('Expand', 'operator', () => expand(volume)),
  action('Clone', 'operator', () => clone(volume)),
  volume.kind !== 'local' && action('Scrub', 'operator', () => scrub(volume)),
  action('Edit', 'operator', () => editVolume(volume)),
  !volume.attachment && action('Delete', 'operator', () => deleteVolume(volume), 'danger'),
];

/** @param {Volume} volume */
const conditions = ({ conditions: all, health }) =>
  all.length > 0 &&
  health !== 'unknown' &&
  card(
    health === 'healthy' ? 'What needs attention' : `Why it is ${health}`,
    el(
      'ul.concerns',
      null,
      all.map(({ detail, since }) =>
        el(health === 'faulted' ? 'li.bad' : 'li.warn', null, el('span', null, detail), muted(['Since ', when(since)])),
      ),
    ),
  );

/** @param {Volume} volume */
const replicas = (volume) =>
  card(
    'Replicas',
    table(
      volume.replicas,
      {
        Node: (replica) => nodeLink(replica.node),
        State: (replica) => badge(replicaState(replica)),
        Detail: (replica) => (replica.progress ? progress(replica.progress) : muted(code(replica.id))),
        Actions: (replica) => [
          volume.health === 'faulted' &&
            replica.state === 'failed' &&
            action('Salvage', 'operator', () => salvage(volume, replica), 'small'),
          volume.conditions.some(({ code }) => code === 'data-in-dispute') &&
            replica.state === 'in-sync' &&
            action('Prefer', 'operator', () => prefer(volume, replica), 'small'),
          replica.state !== 'deleting' && action('Remove', 'operator', () => removeReplica(volume, replica), 'small'),
        ],
      },
      'It has no replicas.',
    ),
    muted(`${inSync(volume)} of ${volume.replicaCount} in sync`),
  );

/** @param {NonNullable<Volume['lastScrub']>} result */
const found = ({ mendedBytes, disputedBytes }) =>
  [mendedBytes > 0 && `${bytes(mendedBytes)} mended`, disputedBytes > 0 && `${bytes(disputedBytes)} in dispute`]
    .filter(Boolean)
    .join(', ') || 'no damage';

/** @param {NonNullable<Volume['from']>} from */
function source({ volume, snapshot, target, backup }) {
  if (backup) return `the backup ${backup} on ${target}`;
  return volume ? [volume, snapshot].filter(Boolean).join('@') : 'an image';
}

/** @param {Volume} volume */
function details(volume) {
  const { sizeBytes, requestedSizeBytes, schedules, lastScrub } = volume;
  const seen = volume.attachment?.sizeBytes;
  const labels = labelLines(volume.labels);
  return card(
    'Details',
    facts([
      ['State', stateOf(volume)],
      ['Kind', volume.kind === 'local' && 'local, in a ZFS pool'],
      ['Size', bytes(sizeBytes) + (requestedSizeBytes > sizeBytes ? `, growing to ${bytes(requestedSizeBytes)}` : '')],
      ['Size at its URI', seen && seen < sizeBytes ? `${bytes(seen)}, until the next attach` : null],
      ['Used', volume.usedBytes !== null && `${bytes(volume.usedBytes)} on each replica`],
      ['Limits', limitsText(volume.limits)],
      ['Kind', volume.kind],
      ['URI', volume.attachment?.uri && code(volume.attachment.uri)],
      ['Labels', labels.length > 0 && chips(labels)],
      ['Node tags', volume.nodeTags.length > 0 && chips(volume.nodeTags)],
      ['Schedules', schedules.length > 0 && schedules.map((each) => el('div', null, scheduleText(each)))],
      ['Made from', volume.from && source(volume.from)],
      ['Last scrub', lastScrub && [when(lastScrub.finishedAt), `: ${found(lastScrub)}`]],
      ['Epoch', volume.epoch],
      ['Created', when(volume.createdAt)],
      ['ID', code(volume.id)],
    ]),
  );
}
