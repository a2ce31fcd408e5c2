import { el, valueOf } from '../lib/dom.js';
import { words } from '../lib/format.js';
import { hrefWith, refine } from '../lib/route.js';
import { empty } from './widgets.js';

/**
 * Rows are keyed by identity, so focus stays with its object when a live list shifts.
 * @template T
 * @param {T[]} rows
 * @param {Record<string, (row: T) => Child>} columns by their headings
 * @param {string} ifNone
 */
export function table(rows, columns, ifNone) {
  if (rows.length === 0) return empty(ifNone);
  return el(
    'div.scrolls',
    null,
    el(
      'table',
      null,
      el(
        'thead',
        null,
        el(
          'tr',
          null,
          Object.keys(columns).map((heading) => el('th', { scope: 'col' }, heading)),
        ),
      ),
      el(
        'tbody',
        null,
        rows.map((row) =>
          el(
            'tr',
            { key: /** @type {{id?: string}} */ (row).id },
            Object.values(columns).map((cell) => el('td', null, cell(row))),
          ),
        ),
      ),
    ),
  );
}

/**
 * A list pages forwards only, so the cursors of the earlier pages are kept in the link.
 * @type {(page: Page<unknown>, route: Route) => Child}
 */
export function pager({ next }, { query }) {
  const trail = query.pages ? query.pages.split(',') : [];
  return (
    (next || trail.length > 0) &&
    el(
      'nav.pager',
      { 'aria-label': 'Pages', onClick: () => scrollTo(0, 0) },
      step('Previous', trail.length > 0 && hrefWith({ pages: trail.slice(0, -1).join() })),
      el('span.muted', null, `Page ${trail.length + 1}`),
      step('Next', next !== null && hrefWith({ pages: [...trail, next].join() })),
    )
  );
}

/** @param {Route} route */
export const cursorOf = (route) => route.query.pages?.split(',').at(-1);

/** @type {(label: string, href: string | false) => VNode} */
export const step = (label, href) => el('a.button', href ? { href } : { 'aria-disabled': true }, label);

/** @type {(name: string, values: string[], route: Route, spell?: (value: string) => string) => VNode} */
export function filter(name, values, route, spell = words) {
  const value = route.query[name] ?? '';
  return el(
    'select',
    {
      name,
      value,
      'aria-label': name,
      onChange: (/** @type {Event} */ event) => refine({ [name]: valueOf(event), pages: null }),
    },
    [...new Set(['', ...values, value])].map((each) =>
      el('option', { value: each }, each ? spell(each) : `Any ${name}`),
    ),
  );
}
