import { bytes, fullTime } from '../lib/format.js';
import { newVolume, ofVolume, segment } from './volume.js';

/** @type {(volume: Volume, snapshot: Snapshot, method: string, rest?: string) => Change} */
const ofSnapshot = (volume, snapshot, method, rest = '') => ({
  method,
  path: `volumes/${volume.name}/snapshots/${snapshot.name}${rest}`,
  pin: snapshot.id,
});

/** @param {Snapshot} snapshot */
const moment = ({ name, takenAt }) => (takenAt ? `${name} (${fullTime(takenAt)})` : name);

export const nameForNow = () => new Date().toISOString().slice(0, 19).replace('T', '-').replaceAll(':', '');

/** @type {(volume: Volume) => Question} */
export const takeSnapshot = (volume) => ({
  title: `Take a snapshot of ${volume.name}`,
  fields: [{ name: 'name', label: 'Name', value: nameForNow() }],
  confirm: 'Take it',
  change: ({ name }) => ({ ...ofVolume(volume, 'PUT', `/snapshots/${segment(name)}`), creates: true }),
});

/** @type {(volume: Volume, snapshot: Snapshot) => Question} */
export const deleteSnapshot = (volume, snapshot) => ({
  title: `Delete the snapshot ${snapshot.name}`,
  text: `${volume.name} can then no longer go back to ${moment(snapshot)}. Its present data stays.`,
  confirm: 'Delete',
  danger: true,
  change: () => ofSnapshot(volume, snapshot, 'DELETE'),
});

/** @type {(volume: Volume, snapshot: Snapshot) => Question} */
export const revert = (volume, snapshot) => ({
  title: `Revert ${volume.name}`,
  text: `It goes back to ${moment(snapshot)}. Writes that no snapshot holds are lost for good.`,
  typed: volume.name,
  confirm: 'Revert',
  danger: true,
  change: () => ofSnapshot(volume, snapshot, 'POST', '/revert'),
});

/** @type {(volume: Volume, snapshot?: Snapshot) => Question} */
export const clone = (volume, snapshot) => ({
  title: `Clone ${volume.name}`,
  text: `A new volume of ${bytes(snapshot?.sizeBytes ?? volume.sizeBytes)} gets its data as of ${snapshot ? moment(snapshot) : 'now'}.`,
  fields: [
    { name: 'name', label: 'Name' },
    { name: 'replicas', label: 'Replicas', type: 'number', value: String(volume.replicaCount) },
  ],
  confirm: 'Clone',
  change: ({ name, replicas }) =>
    newVolume(name, {
      replicaCount: Number(replicas),
      from: { volume: volume.name, volumeId: volume.id, snapshot: snapshot?.name, snapshotId: snapshot?.id },
    }),
});
