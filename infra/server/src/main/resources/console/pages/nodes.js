import { el } from '../lib/dom.js';
import { count } from '../lib/format.js';
import { readAll } from '../lib/http.js';
import { nodeTable } from '../parts/nodes.js';
import { chips, muted, pageHead } from '../parts/widgets.js';

/** @type {View<[ClusterNode[], Cluster]>} */
export const nodesPage = {
  title: () => 'Nodes',

  load: (read) => Promise.all([readAll(read, 'nodes'), read('cluster')]),

  draw: ([nodes, cluster]) => [
    pageHead(
      'Nodes',
      muted(
        `${count(nodes.length, 'node')} · quorum takes ${cluster.quorum} of ${count(cluster.expectedVotes, 'vote')}`,
      ),
    ),
    cluster.drift.map((drift) => el('p.callout.warn', null, `The ring has drifted on ${drift.node}: ${drift.detail}`)),
    el(
      'div.card',
      null,
      nodeTable(nodes, {
        Rebuilds: (node) => node.activeRebuilds,
        Zone: (node) => node.zone ?? muted('none'),
        Tags: (node) => chips(node.tags),
        Version: (node) => node.version,
      }),
    ),
  ],
};
