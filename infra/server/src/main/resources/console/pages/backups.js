import { removeTarget, setTarget } from '../actions/backup.js';
import { addSchedule, removeSchedule } from '../actions/schedule.js';
import { backupsOn } from '../lib/backups.js';
import { el } from '../lib/dom.js';
import { count } from '../lib/format.js';
import { readAll } from '../lib/http.js';
import { keptBy, timesOf } from '../lib/schedules.js';
import { BACKUP_COLUMNS, backupTable } from '../parts/backups.js';
import { action } from '../parts/dialog.js';
import { cursorOf, filter, pager, table } from '../parts/table.js';
import { badge, card, code, link, muted, pageHead, when } from '../parts/widgets.js';

const PAGE_SIZE = 50;

/** @type {View<{targets: Target[], schedules: Api['ScheduleInfo'][]}>} */
export const backupsPage = {
  title: () => 'Backups',

  async load(read) {
    /** @type {[Target[], Api['ScheduleInfo'][]]} */
    const [targets, schedules] = await Promise.all([readAll(read, 'backup-targets'), readAll(read, 'schedules')]);
    return { targets, schedules };
  },

  draw: ({ targets, schedules }, route) => [
    pageHead('Backups'),
    targetsCard(targets),
    schedulesCard(schedules),
    allBackups(targets, route),
  ],
};

/** @type {(targets: Target[], route: Route) => Child} */
function allBackups(targets, route) {
  const { target, volume } = route.query;
  const { backups, unread } = backupsOn(targets.filter(({ name }) => !target || name === target));
  const matching = backups.filter((each) => !volume || each.volume === volume);
  const start = Number(cursorOf(route)) || 0;
  const end = start + PAGE_SIZE;
  const items = matching.slice(start, end);
  const ifNone = target || volume ? 'No backup matches.' : "There are no backups yet. Take one on a volume's page.";
  const columns = { Volume: (/** @type {Backup} */ backup) => volumeOf(backup, backups), ...BACKUP_COLUMNS };
  const names = targets.map(({ name }) => name);
  return [
    card(
      unread.length > 0 ? 'Backups' : count(matching.length, 'backup'),
      el('div.all-backups', null, backupTable({ backups: items, unread }, columns, ifNone)),
      el(
        'div.filters',
        null,
        filter('volume', backups.map((each) => each.volume).sort(), route, String),
        filter('target', names, route, String),
      ),
    ),
    pager({ items, next: end < matching.length ? String(end) : null }, route),
  ];
}

/**
 * It may be another cluster's, so the link leads to its backups. Its ID shows if another volume has had its name.
 * @type {(backup: Backup, all: Backup[]) => Child}
 */
const volumeOf = ({ volume, volumeId }, all) => [
  link('backups', volume, { volume }),
  all.some((other) => other.volume === volume && other.volumeId !== volumeId) && muted([' ', code(volumeId)]),
];

/** @param {Target[]} targets */
const targetsCard = (targets) =>
  card(
    'Targets',
    el(
      'div.targets',
      null,
      table(
        targets,
        {
          Name: ({ name }) => name,
          URL: ({ url, endpoint }) => el('div.wraps', null, code(url), endpoint && muted(` at ${endpoint}`)),
          State: ({ trouble }) => (trouble ? el('div.wraps', null, badge('failed'), ' ', trouble) : badge('ready')),
          'Control plane': ({ controlPlane: { backedUpAt, trouble } }) =>
            el('div.wraps', null, backedUpAt ? when(backedUpAt) : muted('Not backed up yet'), trouble && el('div.problem', null, trouble)),
          Actions: (target) => [
            action('Update', 'admin', () => setTarget(targets, target), 'small'),
            action('Remove', 'admin', () => removeTarget(target), 'small'),
          ],
        },
        'There is no target yet. A target is an S3 bucket or a directory that holds backups.',
      ),
    ),
    action('Add target', 'admin', () => setTarget(targets), 'small'),
  );

/** @param {Api['ScheduleInfo'][]} schedules */
const schedulesCard = (schedules) =>
  card(
    'Schedules',
    el(
      'div.schedules',
      null,
      table(
        schedules.filter(({ target }) => target),
        {
          Name: ({ name }) => name,
          Volumes: ({ selector, volumeCount }) => [selector && code(selector), muted(` · ${volumeCount} now`)],
          Target: ({ target }) => target,
          When: timesOf,
          Keeps: keptBy,
          Next: ({ nextAt }) => when(nextAt),
          Actions: (schedule) => action('Remove', 'admin', () => removeSchedule(schedule), 'small'),
        },
        "The cluster has no backup schedule. A volume's own schedules are on its page.",
      ),
    ),
    action('Add schedule', 'admin', () => addSchedule(schedules), 'small'),
  );
