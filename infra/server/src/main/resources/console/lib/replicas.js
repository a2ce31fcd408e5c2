/**
 * Whatever a replica was last known to be, it is of no use while its node is silent.
 * @param {Replica} replica
 */
export const replicaState = ({ state, resyncing, unreachableSince }) =>
  state === 'in-sync' && unreachableSince ? 'unreachable' : resyncing ? 'resyncing' : state;

/** @param {Volume} volume */
export const inSync = ({ replicas }) =>
  replicas.filter(({ state, unreachableSince }) => state === 'in-sync' && !unreachableSince).length;
