// Reads the stretch of the log that the timeline draws.
import { OUTAGE, isPlumbing } from './describe.js';

const DRAWN = 80;
const READ = 400;

/** How far past a linked moment to look, so that what came of it is there too. */
const LOOK_AHEAD = 60;

/**
 * `after`, `before` and `until` bound it. With none of them it is the latest, or what lies around `at`.
 * @type {(read: Read, query: Route['query']) => Promise<{events: LoggedEvent[], known: LoggedEvent[], operations: Operation[], earlier: boolean, later: boolean}>}
 */
export async function readStretch(read, { volume, node, operation, after, before, until, at, plumbing }) {
  const scope = { volume, node, operation };
  const end = before ?? (at && !after && !until ? await endAround(read, scope, at) : undefined);
  const range = { limit: READ, ...(after ? { after } : { order: 'newest', after: end, until }) };
  /** @type {Page<LoggedEvent>} */
  const page = await read('events', { ...scope, ...range });
  const outages = volume || node ? await outagesAmong(read, range, page) : [];
  const nearest = [...page.items, ...outages]
    .filter((event) => plumbing || !isPlumbing(event))
    .sort((a, b) => (after ? 1 : -1) * (a.position - b.position));
  const events = nearest.slice(0, DRAWN).sort((a, b) => a.position - b.position);
  const more = page.next !== null || nearest.length > DRAWN;
  const ids = [...new Set(events.map((event) => event.operationId))].filter(Boolean);
  const operations = ids.length > 0 ? (await read('operations', { id: ids.join() })).items : [];
  return {
    events,
    known: page.items,
    operations,
    earlier: after ? true : more,
    later: after ? more : Boolean(end ?? until),
  };
}

/**
 * An outage is a gap in the history of every volume and node, from its first event on.
 * @type {(read: Read, range: Query, page: Page<LoggedEvent>) => Promise<LoggedEvent[]>}
 */
async function outagesAmong(read, range, { items, next }) {
  /** @type {Page<LoggedEvent>} */
  const outages = await read('events', { type: OUTAGE, ...range });
  const farthest = items.at(-1)?.position ?? Infinity;
  return outages.items.filter(({ position }) =>
    range.order === 'newest' ? position > farthest : next === null || position < farthest,
  );
}

/** @type {(read: Read, scope: Query, at: string) => Promise<number>} */
async function endAround(read, scope, at) {
  /** @type {Page<LoggedEvent>} */
  const { items } = await read('events', { ...scope, after: at, limit: LOOK_AHEAD });
  return (items.at(-1)?.position ?? Number(at)) + 1;
}
