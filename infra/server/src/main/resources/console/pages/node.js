import { cordon, drain, endMaintenance, removeNode, setZone, startMaintenance, uncordon } from '../actions/node.js';
import { el } from '../lib/dom.js';
import { bytes, count, words } from '../lib/format.js';
import { unlessMissing } from '../lib/http.js';
import { action } from '../parts/dialog.js';
import { nodeBadges } from '../parts/nodes.js';
import { anyRunning, operationTable } from '../parts/operations.js';
import { table } from '../parts/table.js';
import { isCopying, volumeTable } from '../parts/volumes.js';
import { whyCard } from '../parts/why.js';
import { capacity, card, chips, code, empty, facts, link, muted, pageHead } from '../parts/widgets.js';

const FEW = 10;

/** @type {View<[ClusterNode | null, Page<Volume> | null, Summary | null, Page<Operation>]>} */
export const nodePage = {
  title: ({ name }) => name,

  load: (read, { name }) =>
    Promise.all([
      unlessMissing(read(`nodes/${name}`)),
      unlessMissing(read('volumes', { node: name, limit: FEW })),
      unlessMissing(read('summary', { node: name })),
      read('operations', { node: name, order: 'newest', limit: FEW }),
    ]),

  moving: ([, volumes, , operations]) => anyRunning(operations.items) || Boolean(volumes?.items.some(isCopying)),

  draw: ([node, volumes, summary, operations], { name }) => [
    node
      ? pageHead(name, nodeBadges(node), actions(node))
      : [pageHead(name), empty('There is no node of this name now.')],
    el(
      'div.columns',
      null,
      el('div.page', null, node && disks(node), node && differences(node), whyCard('node', name, { node: name })),
      node && details(node),
    ),
    volumes &&
      summary &&
      card(
        'Volumes',
        volumeTable(volumes.items, 'It holds no replica and no attachment.'),
        link('volumes', `${count(summary.volumes, 'volume')} →`, { node: name }),
      ),
    operations.items.length > 0 &&
      card('Operations', operationTable(operations.items, ''), link('operations', 'All operations →', { node: name })),
  ],
};

/** @param {ClusterNode} node */
const actions = (node) => [
  node.cordoned ? action('Uncordon', 'admin', () => uncordon(node)) : action('Cordon', 'admin', () => cordon(node)),
  node.state === 'active' && action('Maintenance', 'admin', () => startMaintenance(node)),
  node.state === 'maintenance' && action('End maintenance', 'admin', () => endMaintenance(node)),
  node.state === 'active' && action('Drain', 'admin', () => drain(node)),
  action('Set zone', 'admin', () => setZone(node)),
  action('Remove', 'admin', () => removeNode(node), 'danger'),
];

/** @param {ClusterNode} node */
const disks = (node) =>
  card(
    'Disks',
    table(
      node.disks,
      {
        Path: (disk) => el('div.wraps', null, code(disk.path ?? disk.id)),
        Reserved: capacity,
        'Really free': (disk) => (disk.freeBytes === null ? muted('unknown') : bytes(disk.freeBytes)),
      },
      'It has no disks.',
    ),
  );

/** @param {ClusterNode} node */
const differences = (node) =>
  node.differences.length > 0 &&
  card(
    'Differences from the record',
    table(
      node.differences,
      {
        Kind: ({ kind, operationId }) => (operationId ? link(`operations/${operationId}`, words(kind)) : words(kind)),
        Detail: ({ detail, path }) => el('div.wraps', null, detail, ' ', path && code(path)),
      },
      '',
    ),
  );

/** @param {ClusterNode} node */
const details = (node) =>
  card(
    'Details',
    facts([
      ['Reserved', `${bytes(node.reservedBytes)} of ${bytes(node.capacityBytes)}`],
      ['Rebuilds', node.activeRebuilds],
      ['Zone', node.zone],
      ['Tags', node.tags.length > 0 && chips(node.tags)],
      ['Version', node.version],
      ['ID', code(node.id)],
    ]),
  );
