import { createVolume } from '../actions/volume.js';
import { el, valueOf } from '../lib/dom.js';
import { bytes, count } from '../lib/format.js';
import { readAll } from '../lib/http.js';
import { refine } from '../lib/route.js';
import { action } from '../parts/dialog.js';
import { focusIfSought } from '../parts/keys.js';
import { cursorOf, filter, pager } from '../parts/table.js';
import { isCopying, volumeTable } from '../parts/volumes.js';
import { muted, pageHead } from '../parts/widgets.js';

const PAGE_SIZE = 50;

/** @type {View<{page: Page<Volume>, summary: Summary, nodes: ClusterNode[], filtered: boolean}>} */
export const volumesPage = {
  title: () => 'Volumes',

  async load(read, route) {
    const { search, health, state, node } = route.query;
    const filters = { search, health, state, node };
    const [page, summary, nodes] = await Promise.all([
      read('volumes', { ...filters, limit: PAGE_SIZE, after: cursorOf(route) }),
      read('summary', filters),
      readAll(read, 'nodes'),
    ]);
    return { page, summary, nodes, filtered: Object.values(filters).some(Boolean) };
  },

  moving: ({ page }) => page.items.some(isCopying),

  draw: ({ page, summary, nodes, filtered }, route) => [
    pageHead(
      'Volumes',
      muted(`${count(summary.volumes, filtered ? 'matching volume' : 'volume')} · ${bytes(summary.sizeBytes)}`),
      action('Create volume', 'operator', () => createVolume(nodes), 'primary'),
    ),
    el(
      'div.filters',
      { role: 'search' },
      el('input', {
        name: 'search',
        type: 'search',
        placeholder: 'Search names, IDs and labels',
        'aria-label': 'Search',
        ref: focusIfSought,
        value: route.query.search ?? '',
        autocomplete: 'off',
        onInput: (/** @type {Event} */ event) => refine({ search: valueOf(event), pages: null }),
      }),
      filter('health', Object.keys(summary.byHealth), route),
      filter('state', Object.keys(summary.byState), route),
      filter(
        'node',
        nodes.map(({ name }) => name),
        route,
        String,
      ),
    ),
    el('div.card', null, volumeTable(page.items, filtered ? 'No volume matches.' : 'There are no volumes yet.')),
    pager(page, route),
  ],
};
