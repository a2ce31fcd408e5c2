import { readAll } from './http.js';
import { SlowRead } from './slow-read.js';
import { state } from './state.js';

/** @type {Map<string, SlowRead<Backup[]>>} */
const listings = new Map();

/** @typedef {{backups: Backup[], unread: {target: string, problem?: Problem}[]}} Listing */

/**
 * The backups that are known by now, newest first. Each target is asked by itself, so one that is away hides only its own.
 * @type {(targets: Target[], volume?: string) => Listing}
 */
export function backupsOn(targets, volume = undefined) {
  const answers = targets.map(({ name: target }) => {
    const listing = listings.get(target) ?? new SlowRead(readAll);
    listings.set(target, listing);
    const last = listing.want('backups', { target, volume }, state.loaded?.at);
    return { target, ...(last?.repeated && last) };
  });
  return {
    backups: answers.flatMap(({ answer }) => answer ?? []).sort((a, b) => timeOf(b) - timeOf(a)),
    unread: answers.filter(({ answer }) => !answer),
  };
}

/** @param {Backup} backup */
const timeOf = ({ takenAt }) => (takenAt ? Date.parse(takenAt) : Number.MAX_SAFE_INTEGER);
