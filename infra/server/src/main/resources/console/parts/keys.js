import { el } from '../lib/dom.js';
import { href } from '../lib/route.js';
import { update } from '../lib/state.js';
import { modal } from './dialog.js';
import { facts } from './widgets.js';

/** The sections, and the key that follows `g` to each. */
export const SECTIONS = {
  overview: 'o',
  volumes: 'v',
  backups: 'b',
  nodes: 'n',
  operations: 'p',
  timeline: 't',
  settings: 's',
};

let going = false;
let seeking = false;

export function listenForKeys() {
  addEventListener('keydown', (event) => {
    const typing = /** @type {Element} */ (event.target).matches('input:not([type=range]), textarea, select');
    if (typing || event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return;
    const section = going && Object.entries(SECTIONS).find(([, key]) => key === event.key)?.[0];
    going = event.key === 'g';
    if (section) location.hash = href(section);
    else if (event.key === '/') seek();
    else if (event.key === '?') update({ help: true });
    else if (event.key === 'j' || event.key === 'k') moveAmongRows(event.key === 'j' ? 1 : -1);
    else return;
    event.preventDefault();
  });
}

function seek() {
  const box = /** @type {HTMLElement | null} */ (document.querySelector('input[name=search]'));
  seeking = !box;
  if (box) box.focus();
  else location.hash = href('volumes');
}

/**
 * Gives the search box the focus that `/` asked for before the box was there.
 * @param {HTMLElement | null} box
 */
export function focusIfSought(box) {
  if (box && seeking) {
    seeking = false;
    box.focus();
  }
}

/** @param {number} by */
function moveAmongRows(by) {
  const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll('main td:first-child a, main .concerns a')]);
  rows[Math.max(0, rows.findIndex((row) => row === document.activeElement) + by)]?.focus();
}

export const keyHelp = () =>
  modal(
    'Keys',
    () => update({ help: false }),
    el(
      'form',
      { method: 'dialog' },
      facts([
        ['Search the volumes', el('kbd', null, '/')],
        ['Next and previous row', [el('kbd', null, 'j'), el('kbd', null, 'k')]],
        ...Object.entries(SECTIONS).map(
          ([section, key]) =>
            /** @type {[string, Child]} */ ([
              `Go to ${section}`,
              [el('kbd', null, 'g'), ' then ', el('kbd', null, key)],
            ]),
        ),
        ["Move the timeline's slider", ['←', '→', 'Home', 'End'].map((key) => el('kbd', null, key))],
      ]),
      el('footer', null, el('button', { type: 'button', onClick: () => update({ help: false }) }, 'Close')),
    ),
  );
