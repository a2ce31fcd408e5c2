import { concerns } from '../lib/attention.js';
import { el } from '../lib/dom.js';
import { bytes, count, number } from '../lib/format.js';
import { readHealth } from '../lib/health.js';
import { readAll } from '../lib/http.js';
import { href } from '../lib/route.js';
import { nodeTable } from '../parts/nodes.js';
import { operationTable } from '../parts/operations.js';
import { card, link, muted, pageHead } from '../parts/widgets.js';

const FEW = 6;

/** @typedef {import('../lib/attention.js').Survey & {latest: Operation[]}} Overview */

/** @type {View<Overview>} */
export const overviewPage = {
  title: () => 'Overview',

  async load(read) {
    /** @type {(path: string, query: Query) => Promise<any[]>} */
    const first = async (path, query) => (await read(path, { limit: FEW, ...query })).items;
    const [health, summary, cluster, nodes, settings, targets, faulted, degraded, running, failed, latest] =
      await Promise.all([
        readHealth(),
        read('summary'),
        read('cluster'),
        readAll(read, 'nodes'),
        read('settings'),
        readAll(read, 'backup-targets'),
        first('volumes', { health: 'faulted' }),
        first('volumes', { health: 'degraded' }),
        first('operations', { state: 'running' }),
        first('operations', { state: 'failed', order: 'newest' }),
        first('operations', { order: 'newest' }),
      ]);
    return { health, summary, cluster, nodes, settings, targets, faulted, degraded, running, failed, latest };
  },

  moving: ({ summary }) => summary.runningOperations > 0,

  draw(overview) {
    const { cluster, nodes, running, latest } = overview;
    const fullest = [...nodes]
      .sort((a, b) => b.reservedBytes / b.capacityBytes - a.reservedBytes / a.capacityBytes)
      .slice(0, FEW);
    return [
      pageHead('Overview', muted(`${cluster.id} · version ${cluster.version}`)),
      tiles(overview),
      el(
        'div.columns.level',
        null,
        attention(overview),
        card(
          nodes.length > FEW ? 'Fullest nodes' : 'Nodes',
          nodeTable(nodes.length > FEW ? fullest : nodes),
          link('nodes', 'All nodes →'),
        ),
      ),
      card(
        'Operations',
        operationTable(
          [...running, ...latest.filter(({ id }) => !running.some((each) => each.id === id))],
          'Nothing has happened yet.',
        ),
        link('operations', 'All operations →'),
      ),
    ];
  },
};

/** @type {(to: string, label: string, value: string, detail: string) => VNode} */
const tile = (to, label, value, detail) =>
  el('a.card.tile', { href: to }, muted(label), el('strong', null, value), muted(detail));

/** @param {Overview} overview */
function tiles({ summary, nodes, cluster }) {
  const healths = Object.entries(summary.byHealth).filter(([, many]) => many > 0);
  const capacity = nodes.reduce((sum, node) => sum + node.capacityBytes, 0);
  const reserved = nodes.reduce((sum, node) => sum + node.reservedBytes, 0);
  return el(
    'div.tiles',
    null,
    tile(
      href('volumes'),
      'Volumes',
      number(summary.volumes),
      healths.map(([health, many]) => `${number(many)} ${health}`).join(' · ') || 'None yet',
    ),
    tile(
      href('nodes'),
      'Nodes up',
      `${nodes.filter((node) => node.reachable).length} of ${nodes.length}`,
      cluster.quorate ? `Quorum survives ${count(cluster.failuresTolerated, 'failure')}` : 'No quorum',
    ),
    tile(
      href('nodes'),
      'Reserved',
      bytes(reserved),
      `of ${bytes(capacity)}, for ${bytes(summary.sizeBytes)} of volumes`,
    ),
    tile(
      href('operations', { state: 'running' }),
      'Running operations',
      number(summary.runningOperations),
      count(
        nodes.reduce((sum, node) => sum + node.activeRebuilds, 0),
        'rebuild',
      ),
    ),
  );
}

/** @param {Overview} overview */
function attention(overview) {
  const found = concerns(overview, Date.now());
  return card(
    'Needs attention',
    found.length === 0
      ? el('p.empty.all-well', null, 'Nothing needs attention.')
      : el(
          'ul.concerns',
          null,
          found.map(({ tone, what, why, href: to }) => el(`li.${tone}`, null, el('a', { href: to }, what), muted(why))),
        ),
  );
}
