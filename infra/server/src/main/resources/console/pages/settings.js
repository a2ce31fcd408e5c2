import { el } from '../lib/dom.js';
import { number } from '../lib/format.js';
import { action } from '../parts/dialog.js';
import { table } from '../parts/table.js';
import { code, muted, pageHead } from '../parts/widgets.js';

/** @type {Partial<Record<keyof Settings, string>>} */
const MEANINGS = {
  rebuildsPerNode: 'Rebuilds that may write to one node at a time. 0 pauses repairs.',
  rebuildMiBPerSecond: 'The limit on each copy, applied at once. 0 is no limit.',
  replenishAfterSeconds: 'How long a failed or absent replica is left before it is replaced.',
  overProvisionPercent: "How much of a disk's capacity may be promised to replicas.",
  minFreePercent: 'A disk with less really free takes no new replica.',
  holdIoSeconds: "How long a volume's I/O waits while none of its replicas answers. Then the attachment ends.",
  scrubEveryDays: 'How often each volume is scrubbed. 0 is never.',
  scrubMiBPerSecond: 'How fast such a scrub reads each replica. 0 is no limit.',
  controlPlaneBackupSeconds: 'How often the log is copied to each backup target. 0 is never.',
};

/** @type {View<[Settings, Cluster]>} */
export const settingsPage = {
  title: () => 'Settings',

  load: (read) => Promise.all([read('settings'), read('cluster')]),

  draw: ([settings, cluster]) => [
    pageHead('Settings'),
    el(
      'div.card',
      null,
      table(
        /** @type {(keyof Settings)[]} */ (Object.keys(settings)),
        {
          Setting: code,
          Value: (name) => number(settings[name]),
          Meaning: (name) => el('div.wraps', null, muted(MEANINGS[name])),
          Actions: (name) => action('Change', 'admin', () => change(cluster, name, settings[name]), 'small'),
        },
        '',
      ),
    ),
  ],
};

/** @type {(cluster: Cluster, name: keyof Settings, value: number) => Question} */
const change = (cluster, name, value) => ({
  title: `Change ${name}`,
  fields: [{ name: 'value', label: 'Value', type: 'number', value: String(value), hint: MEANINGS[name] }],
  confirm: 'Change',
  change: (values) => ({ method: 'PATCH', path: 'settings', body: { [name]: Number(values.value) }, pin: cluster.id }),
});
