import { attach, deleteVolume, detach, editVolume, move, removeReplica, salvage } from '../actions/volume.js';
import { el } from '../lib/dom.js';
import { bytes } from '../lib/format.js';
import { unlessMissing } from '../lib/http.js';
import { labelLines } from '../lib/labels.js';
import { action } from '../parts/dialog.js';
import { anyRunning, operationTable } from '../parts/operations.js';
import { table } from '../parts/table.js';
import { replicaState, stateOf } from '../parts/volumes.js';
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

/** @type {View<{volume: Volume | null,  operations: Operation[]}>} */
export const volumePage = {
  title: ({ name }) => name,

  async load(read, { name }) {
    const [volume, operations] = await Promise.all([
      unlessMissing(read(`volumes/${name}`)),

      read('operations', { volume: name, order: 'newest', limit: 8 }),
    ]);
    return { volume, operations: operations.items };
  },

  moving: ({ operations }) => anyRunning(operations),

  draw: ({ volume, operations }, { name }) => [
    volume
      ? pageHead(name, badge(volume.health), actions(volume))
      : [pageHead(name), empty('There is no volume of this name now.')],
    el(
      'div.columns',
      null,
      el('div.page', null, volume && replicas(volume), whyCard('volume', name, { volume: name })),
      volume && el('div.page', null, details(volume)),
    ),
    card('Operations', operationTable(operations, 'None.'), link('operations', 'All operations →', { volume: name })),
  ],
};

/** @param {Volume} volume */
const actions = (volume) => [
  volume.attachment
    ? [action('Detach', 'operator', () => detach(volume)), action('Move', 'operator', () => move(volume))]
    : action('Attach', 'operator', () => attach(volume), 'primary'),
  action('Edit', 'operator', () => editVolume(volume)),
  !volume.attachment && action('Delete', 'operator', () => deleteVolume(volume), 'danger'),
];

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
          replica.state !== 'deleting' && action('Remove', 'operator', () => removeReplica(volume, replica), 'small'),
        ],
      },
      'It has no replicas.',
    ),
    muted(`${volume.replicas.filter(({ state }) => state === 'in-sync').length} of ${volume.replicaCount} in sync`),
  );

/** @param {Volume} volume */
function details(volume) {
  const { sizeBytes, requestedSizeBytes = sizeBytes } = volume;
  const labels = labelLines(volume.labels);
  return card(
    'Details',
    facts([
      ['State', stateOf(volume)],
      ['Size', bytes(sizeBytes) + (requestedSizeBytes > sizeBytes ? `, growing to ${bytes(requestedSizeBytes)}` : '')],
      ['URI', volume.attachment?.uri && code(volume.attachment.uri)],
      ['Labels', labels.length > 0 && chips(labels)],
      ['Node tags', volume.nodeTags.length > 0 && chips(volume.nodeTags)],
      ['Epoch', volume.epoch],
      ['Created', when(volume.createdAt)],
      ['ID', code(volume.id)],
    ]),
  );
}
