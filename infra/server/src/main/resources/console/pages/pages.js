import { link, pageHead } from '../parts/widgets.js';
import { backupsPage } from './backups.js';
import { nodePage } from './node.js';
import { nodesPage } from './nodes.js';
import { operationPage } from './operation.js';
import { operationsPage } from './operations.js';
import { overviewPage } from './overview.js';
import { settingsPage } from './settings.js';
import { timelinePage } from './timeline.js';
import { volumePage } from './volume.js';
import { volumesPage } from './volumes.js';

/** By section: its own page, and that of one thing in it. */
const PAGES = new Map(
  Object.entries(
    /** @type {Record<string, View<any>[]>} */ ({
      overview: [overviewPage],
      volumes: [volumesPage, volumePage],
      backups: [backupsPage],
      nodes: [nodesPage, nodePage],
      operations: [operationsPage, operationPage],
      timeline: [timelinePage],
      settings: [settingsPage],
    }),
  ),
);

/** @type {View<null>} */
const missingPage = {
  title: () => 'No such page',
  load: async () => null,
  draw: () => [pageHead('There is no such page'), link('', 'Go to the overview')],
};

/**
 * A name goes into the paths of requests, so it has to be one segment, whatever a link says.
 * @type {(route: Route) => View<any>}
 */
export const pageFor = ({ section, name }) =>
  (/^([a-z0-9][a-z0-9.-]*)?$/.test(name) && PAGES.get(section)?.[name ? 1 : 0]) || missingPage;
