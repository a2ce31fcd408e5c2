import { clone, deleteSnapshot, revert, takeSnapshot } from '../actions/snapshot.js';
import { el } from '../lib/dom.js';
import { bytes } from '../lib/format.js';
import { action } from './dialog.js';
import { table } from './table.js';
import { badge, card, muted, when } from './widgets.js';

/**
 * Newest first.
 * @type {(volume: Volume, snapshots: Snapshot[]) => VNode}
 */
export const snapshotsCard = (volume, snapshots) =>
  card(
    'Snapshots',
    el(
      'div.snapshots',
      null,
      table(
        snapshots.filter(({ volumeId }) => volumeId === volume.id).reverse(),
        {
          Name: ({ name, schedule, temporary }) => [
            name,
            (schedule || temporary) && muted(` · ${schedule ?? 'temporary'}`),
          ],
          Taken: ({ state, takenAt }) => (state === 'ready' && takenAt ? when(takenAt) : badge(state)),
          Uses: ({ usedBytes }) => usedBytes !== null && bytes(usedBytes),
          Actions: (snapshot) =>
            snapshot.state === 'ready' &&
            !snapshot.temporary && [
              action('Clone', 'operator', () => clone(volume, snapshot), 'small'),
              !volume.attachment &&
                !volume.standby &&
                action('Revert', 'operator', () => revert(volume, snapshot), 'small'),
              action('Delete', 'operator', () => deleteSnapshot(volume, snapshot), 'small'),
            ],
        },
        'It has no snapshots.',
      ),
    ),
    action('Take snapshot', 'operator', () => takeSnapshot(volume), 'small'),
  );
