import { table } from './table.js';
import { badge, capacity, nodeLink } from './widgets.js';

/** @param {NodeSummary} node */
export const nodeBadges = (node) => [
  !node.reachable && badge('unreachable'),
  (node.state !== 'active' || (node.reachable && !node.cordoned)) && badge(node.state),
  node.cordoned && badge('cordoned'),
];

/** @type {(nodes: NodeSummary[], more?: Record<string, (node: NodeSummary) => Child>) => VNode} */
export const nodeTable = (nodes, more) =>
  table(
    nodes,
    { Name: (node) => nodeLink(node.name), State: nodeBadges, Reserved: capacity, ...more },
    'No node has joined.',
  );
