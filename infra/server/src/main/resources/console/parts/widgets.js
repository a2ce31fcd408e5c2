import { el } from '../lib/dom.js';
import { bytes, duration, fullTime, shortTime, words } from '../lib/format.js';
import { href } from '../lib/route.js';

/** @type {[Tone, string[]][]} */
const TONES = [
  ['good', ['healthy', 'in-sync', 'succeeded', 'active', 'finished', 'ready']],
  ['warn', ['degraded', 'cordoned', 'maintenance', 'overdue']],
  ['bad', ['faulted', 'failed', 'unreachable', 'damaged']],
  ['undone', ['compensated', 'abandoned']],
];

/**
 * What ends in "ing" is under way, which also serves for states that are newer than this console.
 * @type {(status: string) => Tone}
 */
export const toneOf = (status) =>
  TONES.find(([, all]) => all.includes(status))?.[0] ?? (status.endsWith('ing') ? 'busy' : 'plain');

/** @param {string} status */
export const badge = (status) => el(`span.badge.${toneOf(status)}`, null, words(status));

/** @type {(path: string, text: Child, query?: Query) => VNode} */
export const link = (path, text, query) => el('a', { href: href(path, query) }, text);

/** @param {string} name */
export const nodeLink = (name) => link(`nodes/${name}`, name);

/** @param {string} name */
export const volumeLink = (name) => link(`volumes/${name}`, name);

/** @param {string} time */
export const when = (time) => el('time', { dateTime: time, title: fullTime(time) }, shortTime(time));

/** @param {Child} text */
export const muted = (text) => el('span.muted', null, text);

/** @param {string} text */
export const code = (text) => el('code', null, text);

/** @param {Child} text */
export const empty = (text) => el('p.empty', null, text);

/** @param {string[]} texts */
export const chips = (texts) =>
  el(
    'span.chips',
    null,
    texts.map((text) => el('bdi.chip', { title: text }, text)),
  );

/** @type {(heading: Child, body: Child, aside?: Child) => VNode} */
export const card = (heading, body, aside) =>
  el('section.card', null, el('header', null, el('h2', null, heading), aside), body);

/** @type {(heading: string, badges?: Child, actions?: Child) => VNode} */
export const pageHead = (heading, badges, actions) =>
  el('header.page-head', null, el('h1', null, heading), badges, el('div.actions', null, actions));

/**
 * Pairs without a value are left out.
 * @param {[string, Child][]} pairs
 */
export const facts = (pairs) =>
  el(
    'dl.facts',
    null,
    pairs
      .filter(([, value]) => value || value === 0)
      .map(([name, value]) => [el('dt', null, name), el('dd', null, value)]),
  );

/** @param {Problem} problem */
export const problemText = (problem) =>
  el(
    'div.problem',
    { role: 'alert' },
    el('p', null, problem.detail),
    problem.hint && el('p.muted', null, problem.hint),
  );

/** @type {(share: number, tone: Tone, label: string) => VNode} */
function meter(share, tone, label) {
  const percent = Math.round(100 * Math.min(1, share || 0));
  return el(
    'div.metered',
    null,
    el(
      `div.meter.${tone}`,
      { role: 'progressbar', 'aria-valuenow': percent, 'aria-label': label },
      el('div', { style: { width: `${percent}%` } }),
    ),
    el('small', null, label),
  );
}

/** @param {{reservedBytes: number, capacityBytes: number}} space */
export function capacity({ reservedBytes, capacityBytes }) {
  const share = reservedBytes / capacityBytes;
  return meter(share, share > 0.9 ? 'warn' : 'plain', `${bytes(reservedBytes)} of ${bytes(capacityBytes)}`);
}

/** @param {Progress} copy */
export function progress({ copiedBytes, totalBytes, bytesPerSecond, secondsLeft }) {
  const left = secondsLeft ? ` · ${duration(1000 * secondsLeft)} left` : '';
  return meter(
    copiedBytes / totalBytes,
    'busy',
    `${bytes(copiedBytes)} of ${bytes(totalBytes)} · ${bytes(bytesPerSecond)}/s${left}`,
  );
}
