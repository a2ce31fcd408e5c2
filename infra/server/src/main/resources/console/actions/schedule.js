import { requireFree, targetChoice } from './backup.js';
import { segment } from './volume.js';

/** @type {(name: string, label: string, value?: string) => Field} */
const howMany = (name, label, value) => ({ name, label, value, type: 'number', optional: true });

/** @param {string} text */
const countOf = (text) => (text ? Number(text) : undefined);

/** @type {(existing: Schedule[]) => Promise<Question>} */
export const addSchedule = async (existing) => ({
  title: 'Add a backup schedule',
  fields: [
    { name: 'name', label: 'Name' },
    { name: 'selector', label: 'Volumes', hint: 'A selector of labels, such as tier=gold or !scratch.' },
    await targetChoice(),
    { name: 'when', label: 'When', value: '30 2 * * *', hint: 'A cron expression, or a period such as 6h.' },
    { name: 'timeZone', label: 'Time zone', value: Intl.DateTimeFormat().resolvedOptions().timeZone },
    howMany('keep', 'Keep the newest'),
    howMany('hourly', 'Keep hourly'),
    howMany('daily', 'Keep daily', '7'),
    howMany('weekly', 'Keep weekly', '4'),
    howMany('monthly', 'Keep monthly'),
  ],
  confirm: 'Add',
  change({ name, selector, target, when, timeZone, keep, hourly, daily, weekly, monthly }) {
    requireFree(name, existing);
    return {
      method: 'PUT',
      path: `schedules/${segment(name)}`,
      body: {
        ...(/^\d[\w.]*$/.test(when) ? { every: when } : { cron: when }),
        selector,
        target,
        timeZone,
        keep: countOf(keep),
        keepHourly: countOf(hourly),
        keepDaily: countOf(daily),
        keepWeekly: countOf(weekly),
        keepMonthly: countOf(monthly),
      },
    };
  },
});

/** @type {(schedule: Schedule) => Question} */
export const removeSchedule = ({ name, selector }) => ({
  title: `Remove the schedule ${name}`,
  text: `It no longer backs up the volumes that match ${selector}. The backups that it has taken stay.`,
  confirm: 'Remove',
  danger: true,
  change: () => ({ method: 'DELETE', path: `schedules/${name}` }),
});
