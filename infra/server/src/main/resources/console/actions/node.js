import { el } from '../lib/dom.js';
import { count, some } from '../lib/format.js';
import { read } from '../lib/session.js';

/** @type {(node: ClusterNode, method: string, rest?: string, body?: RequestBody) => Change} */
const ofNode = (node, method, rest = '', body) => ({ method, path: `nodes/${node.name}${rest}`, body, pin: node.id });

/** @type {(node: ClusterNode) => Question} */
export const cordon = (node) => ({
  title: `Cordon ${node.name}`,
  text: 'It takes no new replica, and keeps those that it has.',
  confirm: 'Cordon',
  change: () => ofNode(node, 'POST', '/cordon'),
});

/** @type {(node: ClusterNode) => Question} */
export const uncordon = (node) => ({
  title: `Uncordon ${node.name}`,
  text: `It takes new replicas again${node.state === 'draining' ? ', and its drain ends' : ''}.`,
  confirm: 'Uncordon',
  change: () => ofNode(node, 'POST', '/uncordon'),
});

/** @type {(node: ClusterNode) => Question} */
export const setZone = (node) => ({
  title: `Set the zone of ${node.name}`,
  fields: [
    {
      name: 'zone',
      label: 'Zone',
      value: node.zone ?? '',
      optional: true,
      hint: "Leave it empty for the agent's own.",
    },
  ],
  confirm: 'Save',
  change: ({ zone }) => ofNode(node, 'PATCH', '', { zone }),
});

/** @type {(node: ClusterNode) => Promise<Question>} */
export const drain = async (node) => ({
  title: `Drain ${node.name}`,
  text: [
    'It is cordoned. Each of its replicas is built elsewhere, and only then removed.',
    planText(await read(`nodes/${node.name}/drain-plan`)),
  ],
  confirm: 'Drain',
  danger: true,
  change: () => ofNode(node, 'POST', '/drain'),
});

/** @type {(node: ClusterNode) => Promise<Question>} */
export const startMaintenance = async (node) => {
  /** @type {MaintenancePlan} */
  const { canGoDown, waitingOn, degraded } = await read(`nodes/${node.name}/maintenance-plan`);
  return {
    title: `Take ${node.name} into maintenance`,
    text: [
      'It can go down once its state is maintenance. Its replicas are then kept until it is back.',
      bullets([
        canGoDown && 'Nothing stands in the way now.',
        !canGoDown && `It would first wait for ${some(waitingOn)}.`,
        degraded.length > 0 && `A replica short meanwhile: ${some(degraded)}.`,
      ]),
    ],
    confirm: 'Start',
    change: () => ofNode(node, 'POST', '/maintenance'),
  };
};

/** @type {(node: ClusterNode) => Question} */
export const endMaintenance = (node) => ({
  title: `End the maintenance of ${node.name}`,
  text: 'It must not go down any more. The maintenance ends when its replicas have caught up.',
  confirm: 'End',
  change: () => ofNode(node, 'DELETE', '/maintenance'),
});

/**
 * It names no volume to lose, so the server refuses a removal that would lose one.
 * @type {(node: ClusterNode) => Promise<Question>}
 */
export const removeNode = async (node) => ({
  title: `Remove ${node.name}`,
  text: [
    node.reachable
      ? 'It is drained, and then leaves the cluster for good.'
      : 'It leaves the cluster for good, and its replicas are given up.',
    planText(await read(`nodes/${node.name}/removal-plan`, { drain: String(node.reachable) })),
  ],
  typed: node.name,
  confirm: 'Remove',
  danger: true,
  // Should it have come back meanwhile, it is drained all the same.
  change: () => ({ ...ofNode(node, 'DELETE'), query: { drain: 'true' } }),
});

/** @param {DeparturePlan} plan */
function planText({ moves, attached, degraded, lost, refusals }) {
  const stuck = moves.filter(({ to }) => !to);
  return bullets([
    moves.length > stuck.length &&
      `${count(moves.length - stuck.length, 'replica')} would move: ${some(moves.filter(({ to }) => to).map(({ volume, to }) => `${volume} to ${to}`))}.`,
    stuck.length > 0 &&
      `No node can take the replicas of ${some(stuck.map(({ volume }) => volume))}. ${stuck[0].obstacle ?? ''}`,
    attached.length > 0 && `Attached to it: ${some(attached)}.`,
    degraded.length > 0 && `A replica short until rebuilt: ${some(degraded)}.`,
    lost.length > 0 &&
      `It has the last usable replica of ${some(lost.map(({ name }) => name))}. To give that up, use holdfast node remove --lose.`,
    ...refusals.map(({ detail }) => `As things stand, it is refused: ${detail}`),
  ]);
}

/** @param {(string | false)[]} lines */
function bullets(lines) {
  return el(
    'ul',
    null,
    lines.filter(Boolean).map((line) => el('li', null, line)),
  );
}
