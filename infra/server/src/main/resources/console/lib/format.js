const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
const CLOCK = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' });
const DAY = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium' });
const FULL = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'long' });

/** @param {number} value */
export function bytes(value) {
  let unit = 0;
  while (value >= 1023.95 && unit < UNITS.length - 1) {
    value /= 1024;
    unit++;
  }
  return `${Number(value.toFixed(1))} ${UNITS[unit]}`;
}

/** @param {number} value */
export const number = (value) => value.toLocaleString('en-GB');

/** @type {(value: number, noun: string) => string} */
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;

/** @param {number} millis */
export function duration(millis) {
  const seconds = Math.max(0, millis) / 1000;
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 10) return `${Number(seconds.toFixed(1))} s`;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86400)} days`;
}

/** @param {{startedAt: string, endedAt?: string | null}} span */
export const lasted = (span) =>
  duration((span.endedAt ? Date.parse(span.endedAt) : Date.now()) - Date.parse(span.startedAt));

/** @param {string | number} time */
export const clock = (time) => CLOCK.format(new Date(time));

/** @param {string | number} time */
export const fullTime = (time) => FULL.format(new Date(time));

/**
 * The day is left out if it is today.
 * @param {string | number} time
 */
export function shortTime(time) {
  const day = DAY.format(new Date(time));
  return day === DAY.format(new Date()) ? clock(time) : `${day}, ${clock(time)}`;
}

/**
 * An identifier such as `remove-replica` or `sizeBytes`, as words. This is how what the console has never heard of stays readable.
 * @param {string} name
 */
export const words = (name) =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[-._]/g, ' ')
    .toLowerCase();

/** @param {string} name */
export const title = (name) => words(name).replace(/^./, (first) => first.toUpperCase());

/**
 * The first few, and how many more there are.
 * @param {string[]} names
 */
export const some = (names) =>
  names.slice(0, 8).join(', ') + (names.length > 8 ? ` and ${number(names.length - 8)} more` : '');
