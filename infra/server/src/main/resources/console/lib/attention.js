import { bytes, count, lasted, number, title } from './format.js';
import { inSync } from './replicas.js';
import { href } from './route.js';

const FULL_SHARE = 0.9;
const STUCK_MILLIS = 60_000;
const RECENT_MILLIS = 3_600_000;

/**
 * @typedef {{tone: Tone, what: string, why: string, href: string}} Concern
 * @typedef {object} Survey
 * @property {Summary} summary
 * @property {Record<string, string>} health of the server's parts
 * @property {Cluster} cluster
 * @property {ClusterNode[]} nodes
 * @property {Settings} settings
 * @property {Target[]} targets
 * @property {Volume[]} faulted the first few
 * @property {Volume[]} degraded the first few
 * @property {Operation[]} running the oldest few
 * @property {Operation[]} failed the newest few
 */

/** @type {(tone: Tone, what: string, why: string, href: string) => Concern} */
const concern = (tone, what, why, href) => ({ tone, what, why, href });

/**
 * What needs attention, the worst first.
 * @type {(survey: Survey, now: number) => Concern[]}
 */
export function concerns(survey, now) {
  const all = [
    ...ofServer(survey.health),
    ...ofCluster(survey),
    ...ofVolumes('faulted', survey.faulted, survey.summary),
    ...survey.nodes.flatMap((node) => ofNode(node, survey.settings)),
    ...ofVolumes('degraded', survey.degraded, survey.summary),
    ...survey.targets.flatMap(({ name, trouble }) =>
      trouble ? [concern('warn', `The backup target ${name} cannot be read`, trouble, href('backups'))] : [],
    ),
    ...survey.running
      .filter((operation) => isStuck(operation, now))
      .map((operation) =>
        concern(
          'warn',
          `${title(operation.kind)} ${operation.target} has run for ${lasted(operation)}`,
          `It waits on ${operation.waitingOn}.`,
          href(`operations/${operation.id}`),
        ),
      ),
    ...survey.failed
      .filter(({ endedAt }) => now - Date.parse(endedAt ?? '') < RECENT_MILLIS)
      .map((operation) =>
        concern(
          'warn',
          `${title(operation.kind)} ${operation.target} failed in the last hour`,
          operation.reason?.detail ?? '',
          href(`operations/${operation.id}`),
        ),
      ),
  ];
  return [...all.filter(({ tone }) => tone === 'bad'), ...all.filter(({ tone }) => tone !== 'bad')];
}

/** @type {(operation: Operation, now: number) => boolean} */
function isStuck({ steps, progress, startedAt }, now) {
  const step = steps.at(-1);
  return (
    step?.state === 'overdue' ||
    (!progress?.bytesPerSecond && now - Date.parse(step?.startedAt ?? startedAt) > STUCK_MILLIS)
  );
}

/**
 * Volumes do not depend on Kafka.
 * @param {Record<string, string>} health
 */
const ofServer = (health) =>
  Object.entries(health)
    .filter(([, standing]) => standing !== 'running')
    .map(([part, standing]) =>
      concern(
        part.startsWith('kafka') ? 'warn' : 'bad',
        `The server's health check fails on ${part}`,
        `It is ${standing}.`,
        '../q/health/well',
      ),
    );

/** @param {Survey} survey */
function ofCluster({ cluster, settings }) {
  const found = cluster.drift.map((drift) =>
    concern('warn', `The ring has drifted on ${drift.node}`, drift.detail, href('nodes')),
  );
  if (cluster.state !== 'active') {
    found.push(concern('bad', `The cluster is ${cluster.state}`, 'It takes no new volumes.', href('operations')));
  } else if (cluster.members.length === 0) {
    found.push(
      concern('warn', 'No node has joined', 'Start an agent with a token from holdfast node token.', href('nodes')),
    );
  } else if (!cluster.quorate) {
    found.push(
      concern(
        'bad',
        'The cluster has no quorum',
        `It needs ${cluster.quorum} of ${count(cluster.expectedVotes, 'vote')}.`,
        href('nodes'),
      ),
    );
  }
  if (settings.rebuildsPerNode === 0) {
    found.push(concern('warn', 'Repairs are paused', 'rebuildsPerNode is 0.', href('settings')));
  }
  return found;
}

/** @type {(health: string, first: Volume[], summary: Summary) => Concern[]} */
function ofVolumes(health, first, summary) {
  const tone = health === 'faulted' ? 'bad' : 'warn';
  const found = first.map((volume) =>
    concern(tone, `${volume.name} is ${health}`, shortfall(volume), href(`volumes/${volume.name}`)),
  );
  const more = summary.byHealth[health] - first.length;
  return more > 0
    ? [
        ...found,
        concern(tone, `${number(more)} more ${more === 1 ? 'is' : 'are'} ${health}`, '', href('volumes', { health })),
      ]
    : found;
}

/** @param {Volume} volume */
function shortfall(volume) {
  const { replicaCount, health, conditions, waitingOn } = volume;
  const standing = health === 'faulted' ? '' : `${inSync(volume)} of ${replicaCount} replicas in sync.`;
  return `${standing} ${waitingOn && health !== 'faulted' ? waitingOn : (conditions?.[0]?.detail ?? '')}`.trim();
}

/** @type {(node: ClusterNode, settings: Settings) => Concern[]} */
function ofNode(node, settings) {
  const link = href(`nodes/${node.name}`);
  const allowed = (node.capacityBytes * settings.overProvisionPercent) / 100;
  if (!node.reachable) {
    return [concern('bad', `${node.name} is unreachable`, `It holds ${bytes(node.reservedBytes)} of replicas.`, link)];
  }
  const found = node.disks
    .filter(({ freeBytes, capacityBytes }) => freeBytes !== null && freeBytes < capacityBytes * (1 - FULL_SHARE))
    .map((disk) =>
      concern(
        'warn',
        `A disk of ${node.name} is nearly full`,
        `${disk.path} has ${bytes(disk.freeBytes ?? 0)} free.`,
        link,
      ),
    );
  if (node.reservedBytes > allowed * FULL_SHARE) {
    found.push(
      concern(
        'warn',
        `${node.name} has little room left`,
        `${bytes(node.reservedBytes)} of ${bytes(allowed)} is reserved.`,
        link,
      ),
    );
  }
  if (node.differences.length > 0) {
    found.push(
      concern(
        'warn',
        `${node.name} has ${count(node.differences.length, 'difference')} from the record`,
        node.differences[0].detail,
        link,
      ),
    );
  }
  return found;
}
