import { bytes } from '../lib/format.js';
import { readAll } from '../lib/http.js';
import { labelLines, parseLabels } from '../lib/labels.js';
import { limitValues, parseLimits } from '../lib/limits.js';
import { read } from '../lib/session.js';

const SIZES = 'Such as 512Mi, 10Gi or 2Ti.';
/** @type {Field} */
export const LABELS = {
  name: 'labels',
  label: 'Labels',
  type: 'lines',
  optional: true,
  hint: 'One key=value on each line.',
};
/** @type {Field} */
const TAGS = {
  name: 'tags',
  label: 'Node tags',
  optional: true,
  hint: 'New replicas go only on nodes with all of these.',
};
/** @type {Field} */
const KIND = {
  name: 'kind',
  label: 'Kind',
  choices: [
    { value: 'replicated', label: 'Replicated' },
    { value: 'local', label: 'Local (ZFS)' },
  ],
  hint: 'A local volume has one copy, whatever Replicas says, on a node with a ZFS pool.',
};

/** @type {Field} */
const IOPS = { name: 'iops', label: 'IOPS limit', type: 'number', optional: true, hint: 'Reads and writes together.' };
/** @type {Field} */
const THROUGHPUT = {
  name: 'throughput',
  label: 'Throughput limit',
  optional: true,
  hint: 'Bytes a second, such as 50Mi.',
};

/** @param {string} text */
const parseTags = (text) => text.split(/[\s,]+/).filter(Boolean);

/**
 * A typed name as one segment of a path. A browser would resolve dots before the server could refuse them.
 * @param {string} name
 */
export function segment(name) {
  if (/^\.*$/.test(name)) throw new Error('A name begins and ends with a letter or a digit.');
  return encodeURIComponent(name);
}

/**
 * A change of the very volume that the user saw, and of no later one with its name.
 * @type {(volume: Volume, method: string, rest?: string, body?: RequestBody) => Change}
 */
export const ofVolume = (volume, method, rest = '', body) => ({
  method,
  path: `volumes/${volume.name}${rest}`,
  body,
  pin: volume.id,
});

/** @type {(name: string, body: Api['VolumeRequest']) => Change} */
export const newVolume = (name, body) => ({ method: 'PUT', path: `volumes/${segment(name)}`, creates: true, body });

/** @type {(nodes: ClusterNode[]) => Question} */
export const createVolume = (nodes) => ({
  title: 'Create a volume',
  fields: [
    { name: 'name', label: 'Name' },
    { name: 'size', label: 'Size', value: '1Gi', hint: SIZES },
    { name: 'replicas', label: 'Replicas', type: 'number', value: String(Math.min(3, nodes.length || 1)) },
    KIND,
    LABELS,
    TAGS,
    IOPS,
    THROUGHPUT,
  ],
  confirm: 'Create',
  change: ({ name, size, replicas, kind, labels, tags, iops, throughput }) =>
    newVolume(name, {
      size,
      ...(kind === 'local' ? { kind } : { replicaCount: Number(replicas) }),
      labels: parseLabels(labels),
      nodeTags: parseTags(tags),
      ...((iops || throughput) && { limits: parseLimits(iops, throughput) }),
    }),
});

/** @type {(volume: Volume) => Question} */
export function editVolume(volume) {
  const before = {
    replicas: String(volume.replicaCount),
    labels: labelLines(volume.labels).join('\n').trim(),
    tags: volume.nodeTags.join(', '),
    ...limitValues(volume.limits),
  };
  return {
    title: `Edit ${volume.name}`,
    fields: [
      {
        name: 'replicas',
        label: 'Replicas',
        type: 'number',
        value: before.replicas,
        hint: 'With fewer, the surplus ones are deleted.',
      },
      { ...LABELS, value: before.labels },
      { ...TAGS, value: before.tags },
      { ...IOPS, value: before.iops },
      { ...THROUGHPUT, value: before.throughput },
    ],
    confirm: 'Save',
    change({ replicas, labels, tags, iops, throughput }) {
      /** @type {Api['VolumeRequest']} */
      const body = {
        replicaCount: replicas === before.replicas ? undefined : Number(replicas),
        labels: labels === before.labels ? undefined : parseLabels(labels),
        nodeTags: tags === before.tags ? undefined : parseTags(tags),
        limits: iops === before.iops && throughput === before.throughput ? undefined : parseLimits(iops, throughput),
      };
      // Labels, tags and limits are replaced whole, which must not undo what somebody else has set meanwhile.
      return {
        ...ofVolume(volume, 'PATCH', '', body),
        pin: body.labels || body.nodeTags || body.limits ? `${volume.id}:${volume.revision}` : volume.id,
      };
    },
  };
}

/** @type {(volume: Volume) => Promise<Field>} */
async function nodeChoice(volume) {
  /** @type {ClusterNode[]} */
  const nodes = await readAll(read, 'nodes');
  const usable = nodes.filter(
    (node) => node.reachable && node.state === 'active' && node.name !== volume.attachment?.node,
  );
  if (usable.length === 0) throw new Error(`No node can take ${volume.name} now.`);
  const choices = usable.map(({ name }) => ({
    value: name,
    label: volume.replicas.some(({ node }) => node === name) ? `${name} (has a replica)` : name,
  }));
  return { name: 'node', label: 'Node', choices };
}

/** @type {(volume: Volume) => Promise<Question>} */
export const attach = async (volume) => ({
  title: `Attach ${volume.name}`,
  fields: [await nodeChoice(volume)],
  confirm: 'Attach',
  change: ({ node }) => ofVolume(volume, 'POST', '/attach', { node }),
});

/** @type {(volume: Volume) => Promise<Question>} */
export const move = async (volume) => ({
  title: `Move ${volume.name}`,
  text: `The attachment on ${volume.attachment?.node} is fenced. Its client gets errors, and writes that it has not flushed may be lost.`,
  fields: [await nodeChoice(volume)],
  confirm: 'Move',
  danger: true,
  change: ({ node }) => ofVolume(volume, 'POST', '/attach', { node, replaces: volume.attachment?.id }),
});

/** @type {(volume: Volume) => Question} */
export const detach = (volume) => ({
  title: `Detach ${volume.name}`,
  text: `It is flushed, and its client on ${volume.attachment?.node} loses it. A rebuild that is under way is undone.`,
  confirm: 'Detach',
  danger: true,
  change: () => ofVolume(volume, 'POST', '/detach', { attachmentId: volume.attachment?.id }),
});

/** @type {(volume: Volume) => Question} */
export const deleteVolume = (volume) => ({
  title: `Delete ${volume.name}`,
  text: `This destroys ${volume.name} (${volume.id}, ${bytes(volume.sizeBytes)}) and all of its data, for good.`,
  typed: volume.name,
  confirm: 'Delete',
  danger: true,
  change: () => ofVolume(volume, 'DELETE'),
});

/** @type {(volume: Volume, replica: Replica) => Question} */
export const removeReplica = (volume, replica) => ({
  title: `Remove the replica on ${replica.node}`,
  text: `Its copy of ${volume.name} is deleted. If the volume is then short of ${volume.replicaCount}, another is rebuilt.`,
  confirm: 'Remove',
  danger: true,
  change: () => ofVolume(volume, 'DELETE', `/replicas/${replica.id}`),
});

/** @type {(volume: Volume, replica: Replica) => Question} */
export const salvage = (volume, replica) => ({
  title: `Salvage ${volume.name} from ${replica.node}`,
  text: 'This replica is out of date. All that was written since it failed is lost for good, and the replicas that have it are given up.',
  typed: volume.name,
  confirm: 'Accept the loss',
  danger: true,
  change: () => ofVolume(volume, 'POST', '/salvage', { replicaId: replica.id, acceptLoss: true }),
});

/** @type {(volume: Volume) => Question} */
export const scrub = (volume) => ({
  title: `Scrub ${volume.name}`,
  text: 'Every replica is read in full, with its snapshots. Damage is mended where a stored hash or a majority shows what is right.',
  confirm: 'Scrub',
  change: () => ofVolume(volume, 'POST', '/scrub', {}),
});

/** @type {(volume: Volume, replica: Replica) => Question} */
export const prefer = (volume, replica) => ({
  title: `Prefer the replica on ${replica.node}`,
  text: `This scrubs ${volume.name}. Wherever nothing shows which copy is right, the others are overwritten with this one, for good.`,
  typed: volume.name,
  confirm: 'Overwrite the others',
  danger: true,
  change: () => ofVolume(volume, 'POST', '/scrub', { prefer: replica.id }),
});

/** @type {(volume: Volume) => Question} */
export const expand = (volume) => ({
  title: `Expand ${volume.name}`,
  text: `It has ${bytes(volume.sizeBytes)}, and cannot be made smaller again.`,
  fields: [{ name: 'size', label: 'New size', hint: SIZES }],
  confirm: 'Expand',
  change: ({ size }) => ofVolume(volume, 'POST', '/expand', { size }),
});
