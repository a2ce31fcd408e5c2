/** @type {[number, string][]} */
const UNITS = [
  [86400, 'd'],
  [3600, 'h'],
  [60, 'min'],
];

/** @param {Schedule} schedule */
export const timesOf = ({ everySeconds, cron, timeZone }) =>
  (cron ? `cron ${cron}` : `every ${period(everySeconds)}`) + (timeZone ? ` in ${timeZone}` : '');

/**
 * In the largest unit that needs no rounding.
 * @param {number} seconds
 */
function period(seconds) {
  const [length, unit] = UNITS.find(([each]) => seconds % each === 0) ?? [1, 's'];
  return `${seconds / length} ${unit}`;
}

/** @param {Schedule} schedule */
export const keptBy = ({ keep, keepHourly, keepDaily, keepWeekly, keepMonthly }) =>
  Object.entries({ newest: keep, hourly: keepHourly, daily: keepDaily, weekly: keepWeekly, monthly: keepMonthly })
    .filter(([, many]) => many)
    .map(([rule, many]) => `${many} ${rule}`)
    .join(', ');

/** @param {Schedule} schedule */
export function scheduleText(schedule) {
  const { name, target, selector } = schedule;
  const what = target ? `backups to ${target}` : 'snapshots';
  return `${name}${selector ? ` (for ${selector})` : ''}: ${what}, ${timesOf(schedule)}; keeps ${keptBy(schedule)}`;
}
