import { el } from '../lib/dom.js';
import { anyRunning, operationTable } from '../parts/operations.js';
import { cursorOf, filter, pager } from '../parts/table.js';
import { muted, pageHead } from '../parts/widgets.js';

/** @type {View<Page<Operation>>} */
export const operationsPage = {
  title: () => 'Operations',

  load(read, route) {
    const { state, volume, node } = route.query;
    return read('operations', { state, volume, node, order: 'newest', limit: 50, after: cursorOf(route) });
  },

  moving: (page) => anyRunning(page.items),

  draw(page, route) {
    const target = route.query.volume ?? route.query.node;
    return [
      pageHead(
        'Operations',
        muted(target ? `of ${target}, newest first` : 'newest first'),
        filter('state', ['running', 'succeeded', 'failed', 'compensated'], route),
      ),
      el('div.card', null, operationTable(page.items, 'No operation matches.')),
      pager(page, route),
    ];
  },
};
