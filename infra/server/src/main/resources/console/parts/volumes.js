import { el } from '../lib/dom.js';
import { bytes, duration, words } from '../lib/format.js';
import { labelLines } from '../lib/labels.js';
import { inSync, replicaState } from '../lib/replicas.js';
import { table } from './table.js';
import { badge, chips, muted, nodeLink, toneOf, volumeLink } from './widgets.js';

/** @param {Volume} volume */
export const isCopying = (volume) => volume.replicas.some((replica) => toneOf(replicaState(replica)) === 'busy');

/** @param {Volume} volume */
export function stateOf({ state, attachment, standby }) {
  if (state === 'detached' && standby?.takenAt)
    return `standby · ${duration(Date.now() - Date.parse(standby.takenAt))} behind`;
  return attachment ? [`${words(state)} · `, nodeLink(attachment.node)] : muted(words(state));
}

/**
 * A square for each replica, and an empty one for each that is missing.
 * @param {Volume} volume
 */
function replicaSquares(volume) {
  const { replicas, replicaCount } = volume;
  const copy = replicas.find((replica) => replica.progress?.totalBytes)?.progress;
  return el(
    'span.squares',
    null,
    replicas.map((replica) =>
      el(`i.${toneOf(replicaState(replica))}`, { title: `${replica.node}: ${words(replicaState(replica))}` }),
    ),
    Array.from({ length: Math.max(0, replicaCount - replicas.length) }, () => el('i.missing', { title: 'missing' })),
    ` ${inSync(volume)}/${replicaCount}`,
    copy && muted(` · ${Math.floor((100 * copy.copiedBytes) / copy.totalBytes)}%`),
  );
}

/** @type {(volumes: Volume[], ifNone: string) => VNode} */
export const volumeTable = (volumes, ifNone) =>
  table(
    volumes,
    {
      Name: (volume) => volumeLink(volume.name),
      Health: (volume) => badge(volume.health),
      State: stateOf,
      Size: (volume) => bytes(volume.sizeBytes),
      Replicas: replicaSquares,
      Labels: ({ labels }) => {
        const lines = labelLines(labels);
        return chips(lines.length > 4 ? [...lines.slice(0, 3), `+${lines.length - 3}`] : lines);
      },
    },
    ifNone,
  );
