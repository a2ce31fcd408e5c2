import { el, submitted } from '../lib/dom.js';
import { fullTime, number, title } from '../lib/format.js';
import { currentRoute, href, hrefWith, refine } from '../lib/route.js';
import { step } from '../parts/table.js';
import { card, code, empty, facts, link, muted, nodeLink, pageHead, volumeLink } from '../parts/widgets.js';
import { chart, legend } from '../timeline/chart.js';
import { describe, spell, typeOf } from '../timeline/describe.js';
import { layOut } from '../timeline/layout.js';
import { pastCard } from '../timeline/past.js';
import { readStretch } from '../timeline/stretch.js';

const UNBOUNDED = { after: null, before: null, until: null, at: null };

/** @typedef {import('../timeline/layout.js').Layout} Layout */

/** @type {View<{layout: Layout, earlier: boolean, later: boolean}>} */
export const timelinePage = {
  title: () => 'Timeline',

  async load(read, route) {
    const { events, known, operations, earlier, later } = await readStretch(read, route.query);
    return { layout: layOut(events, known, operations), earlier, later };
  },

  draw({ layout, earlier, later }, route) {
    const { events } = layout;
    const { volume, node, operation, after, before, until, at } = route.query;
    const selected = at
      ? Math.max(0, events.filter(({ position }) => position <= Number(at)).length - 1)
      : events.length - 1;
    const scope = volume
      ? volumeLink(volume)
      : node
        ? nodeLink(node)
        : operation
          ? link(`operations/${operation}`, operation)
          : 'the whole cluster';
    return [
      pageHead('Timeline', muted(['of ', scope]), [
        step('← Earlier', earlier && events.length > 0 && hrefWith({ ...UNBOUNDED, before: events[0].position })),
        step('Later →', later && events.length > 0 && hrefWith({ ...UNBOUNDED, after: events.at(-1)?.position })),
        step('Now', Boolean(after ?? before ?? until ?? at) && hrefWith(UNBOUNDED)),
      ]),
      el('div.filters', null, scopeForm(route), legend()),
      events.length === 0
        ? el('div.card', null, empty('There are no events here.'))
        : [
            chart(layout, selected, (column) => select(layout, column)),
            el('div.columns.even', null, eventCard(layout, selected), pastCard(events[selected], route)),
          ],
    ];
  },
};

/**
 * Looking at a moment holds the timeline still, so that new events do not move it under the pointer.
 * @type {(layout: Layout, column: number) => void}
 */
function select({ events }, column) {
  const { after, before, until } = currentRoute().query;
  refine({
    at: events[column].position,
    ...(!(after ?? before ?? until) && { before: events[events.length - 1].position + 1 }),
  });
}

/** @param {Route} route */
function scopeForm({ query }) {
  /** @param {Record<string, string>} values */
  const show = ({ volume, node, until, plumbing }) => {
    // A time is typed to the second, and means all of it.
    location.hash = href('timeline', {
      volume,
      node,
      plumbing,
      until: until && new Date(Date.parse(until) + 999).toISOString(),
    });
  };
  const until = new Date(query.until);
  const local = Number.isNaN(until.getTime())
    ? ''
    : new Date(until.getTime() - until.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
  return el(
    'form',
    { key: href('', { ...query, at: null, before: null, after: null }), onSubmit: submitted(show) },
    ['volume', 'node'].map((name) =>
      el('input', { name, size: 12, placeholder: `Any ${name}`, 'aria-label': title(name), defaultValue: query[name] }),
    ),
    el('input', {
      name: 'until',
      type: 'datetime-local',
      step: 1,
      'aria-label': 'Up to this time',
      title: 'Up to this time',
      defaultValue: local,
    }),
    el(
      'label.inline',
      { title: 'Orders to nodes, their answers, and other internal events' },
      el('input', { name: 'plumbing', type: 'checkbox', defaultChecked: Boolean(query.plumbing) }),
      'Internal events',
    ),
    el('button', { type: 'submit' }, 'Show'),
  );
}

/**
 * An operation is carried on by Holdfast and by agents, but for whoever started it. Another caller may cancel or overtake it.
 * @param {LoggedEvent} event
 */
const askedBy = ({ actor, initiatedBy }) => (actor === 'holdfast' || actor.startsWith('node:') ? initiatedBy : actor);

/** @type {(layout: Layout, column: number) => VNode} */
function eventCard(layout, column) {
  const event = layout.events[column];
  const cause = layout.causes[column];
  const data = Object.entries(event.data).filter(([name]) => !['operationId', 'happenedAt'].includes(name));
  return card(
    describe(event),
    facts([
      ['When', fullTime(event.data.happenedAt ?? event.time)],
      ['Recorded', event.data.happenedAt && fullTime(event.time)],
      ['Asked by', askedBy(event)],
      ['Reported by', event.actor !== askedBy(event) && event.actor.startsWith('node:') && event.actor],
      [
        'Because of',
        cause === undefined
          ? event.causedBy && muted('an event that is not drawn here')
          : el('button.as-link', { onClick: () => select(layout, cause) }, describe(layout.events[cause])),
      ],
      ...data.map(([name, value]) => /** @type {[string, Child]} */ ([title(name), spell(name, value)])),
    ]),
    muted([code(typeOf(event)), ` · event ${number(event.position)}`]),
  );
}
