import { el, valueOf } from '../lib/dom.js';
import { clock, duration, fullTime, shortTime, title } from '../lib/format.js';
import { badge, link, muted, toneOf } from '../parts/widgets.js';
import { describe, isPlumbing, isStep, isTurn, toneOfEvent } from './describe.js';
import { captionsOf } from './layout.js';

// style/timeline.css has the same three, to line the labels and the slider up with the drawing.
const ROW = 46;
const LABELS_WIDTH = 220;
const MARGIN = 20;

const AXIS = 30;
const MIN_WIDTH = 720;
const PAUSE_MILLIS = 5000;

/** @typedef {import('./layout.js').Layout} Layout */
/** @typedef {import('./layout.js').Lane} Lane */
/** @typedef {(column: number) => number} Scale */

/** @param {Lane} lane */
const y = (lane) => lane.row * ROW + 17;

/** @type {(layout: Layout, selected: number, select: (column: number) => void) => VNode} */
export function chart(layout, selected, select) {
  const { events, lanes, arrows } = layout;
  const width = Math.max(MIN_WIDTH, (document.querySelector('main > .page')?.clientWidth ?? 0) - LABELS_WIDTH - 2);
  const height = lanes.length * ROW;
  const pitch = (width - 2 * MARGIN) / Math.max(1, events.length - 1);
  /** @type {Scale} */
  const x = (column) => Math.max(0, Math.min(width, MARGIN + column * pitch));
  /** @param {MouseEvent} click */
  const onClick = (click) => {
    const left = /** @type {Element} */ (click.currentTarget).getBoundingClientRect().left;
    select(Math.max(0, Math.min(events.length - 1, Math.round((click.clientX - left - MARGIN) / pitch))));
  };
  return el(
    'div.card.chart',
    null,
    el(
      'div.scrolls',
      null,
      el(
        'div',
        { style: { width: `${width + LABELS_WIDTH}px` } },
        el(
          'div.strip.ruler',
          null,
          el('div.lane-label', null, muted('Operations, in the order of the log')),
          el('svg', { width, height: AXIS, 'aria-hidden': true }, axis(events, x, width)),
        ),
        el(
          'div.strip.body',
          null,
          el('div', null, lanes.map(laneLabel)),
          el(
            'svg.lanes',
            {
              width,
              height,
              onClick,
              role: 'img',
              'aria-label': 'Operations as lanes. The slider steps through their events.',
            },
            definitions(),
            lanes.map((lane) =>
              el(lane.turn === undefined ? 'rect.row' : 'rect.row.undone', {
                x: 0,
                y: lane.row * ROW,
                width,
                height: ROW,
              }),
            ),
            pauses(events).map(({ column }) =>
              el('line.pause', { x1: x(column - 0.5), x2: x(column - 0.5), y1: 0, y2: height }),
            ),
            lanes.map((lane) => bar(lane, x)),
            arrows.map((each) => arrow(layout, each, x)),
            lanes.map((lane) => marks(layout, lane, x, width)),
            selected < events.length - 1 && el('rect.future', { x: x(selected + 0.5), y: 0, width, height }),
            el('line.cursor', { x1: x(selected), x2: x(selected), y1: 0, y2: height }),
            el('circle.selected', {
              key: events[selected].id,
              ref: reveal,
              cx: x(selected),
              cy: y(layout.laneAt[selected]),
              r: 9,
            }),
          ),
        ),
        el(
          'div.strip.slider',
          null,
          el('div.lane-label', null, el('strong', null, shortTime(events[selected].time))),
          el('input', {
            type: 'range',
            min: 0,
            max: events.length - 1,
            value: selected,
            'aria-label': 'Moment',
            'aria-valuetext': `${describe(events[selected])}, ${fullTime(events[selected].time)}`,
            onInput: (/** @type {Event} */ event) => select(Number(valueOf(event))),
          }),
        ),
      ),
    ),
  );
}

/** @param {Lane} lane */
const laneLabel = ({ key, operation, subject }) =>
  el(
    'div.lane-label',
    { key },
    el(
      'div',
      null,
      operation ? link(`operations/${key}`, title(operation.kind)) : subject,
      operation && operation.state !== 'succeeded' && badge(operation.state),
    ),
    el('small.muted', null, operation ? `${subject} · ${operation.actor}` : 'outside of operations'),
  );

/**
 * Scrolls the lanes, and not the page, until the selected mark can be seen.
 * @param {SVGCircleElement | null} mark
 */
function reveal(mark) {
  const lanes = mark?.closest('.strip');
  if (mark && lanes) {
    const top = mark.cy.baseVal.value - ROW;
    lanes.scrollTop = Math.min(top, Math.max(lanes.scrollTop, top + 2 * ROW - lanes.clientHeight));
  }
}

const definitions = () =>
  el(
    'defs',
    null,
    el(
      'pattern',
      { id: 'undoing', width: 7, height: 7, patternUnits: 'userSpaceOnUse', patternTransform: 'rotate(45)' },
      el('rect.stripe', { width: 3.5, height: 7 }),
    ),
    ['caused', 'overtook'].map((id) =>
      el(
        `marker.${id}`,
        {
          id,
          viewBox: '0 0 8 8',
          refX: 7,
          refY: 4,
          markerWidth: 8,
          markerHeight: 8,
          markerUnits: 'userSpaceOnUse',
          orient: 'auto',
        },
        el('path', { d: 'M0 0L8 4L0 8z' }),
      ),
    ),
  );

/** @param {LoggedEvent[]} events */
const pauses = (events) =>
  events
    .map((event, column) => ({ column, millis: Date.parse(event.time) - Date.parse(events[column - 1]?.time) }))
    .filter(({ millis }) => millis >= PAUSE_MILLIS);

/**
 * The length of each pause, and the time wherever that leaves room.
 * @type {(events: LoggedEvent[], x: Scale, width: number) => Child}
 */
function axis(events, x, width) {
  /** @type {number[]} */
  const taken = [];
  /** @type {(name: string, at: number, text: string, room: number) => Child} */
  const label = (name, at, text, room) =>
    at > 24 &&
    at < width - 24 &&
    taken.every((other) => Math.abs(other - at) > room) &&
    taken.push(at) > 0 &&
    el(name, { x: at, y: 19 }, text);
  return [
    pauses(events)
      .sort((a, b) => b.millis - a.millis)
      .map(({ column, millis }) => label('text.gap', x(column - 0.5), `+${duration(millis)}`, 50)),
    events.map((event, column) => label('text.tick', x(column), clock(event.time), 90)),
  ];
}

/** @type {(lane: Lane, x: Scale) => Child} */
function bar(lane, x) {
  /** @type {(name: string, from: number) => VNode} */
  const span = (name, from) =>
    el(name, { x: x(from) - 7, y: y(lane) - 7, width: x(lane.to) - x(from) + 14, height: 14, rx: 7 });
  return (
    lane.operation && [
      span(`rect.bar.${toneOf(lane.operation.state)}`, lane.from),
      lane.turn !== undefined && span('rect.undoing', lane.turn),
    ]
  );
}

/** @type {(layout: Layout, arrow: import('./layout.js').Arrow, x: Scale) => VNode} */
function arrow({ laneAt }, { from, to, overtook }, x) {
  const down = Math.sign(laneAt[to].row - laneAt[from].row);
  const [y1, y2] = [y(laneAt[from]) + 5 * down, y(laneAt[to]) - 8 * down];
  const kind = overtook ? 'overtook' : 'caused';
  return el(`path.arrow.${kind}`, {
    d: `M${x(from)} ${y1}C${x(from)} ${y1 + 18 * down} ${x(to)} ${y2 - 22 * down} ${x(to)} ${y2}`,
    'marker-end': `url(#${kind})`,
  });
}

/** @type {(layout: Layout, lane: Lane, x: Scale, width: number) => Child} */
const marks = (layout, lane, x, width) => [
  lane.columns.map((column) => {
    const event = layout.events[column];
    const tip = el('title', null, `${describe(event)}, ${clock(event.time)}`);
    return isStep(event)
      ? el('rect.mark.step', { x: x(column) - 1, y: y(lane) - 6, width: 2, height: 12 }, tip)
      : el(
          `circle.mark.${toneOfEvent(event)}`,
          { cx: x(column), cy: y(lane), r: isPlumbing(event) ? 2 : isTurn(event) ? 6 : 4 },
          tip,
        );
  }),
  captionsOf(layout, lane, x, width).map(({ text, left, column }) =>
    el(`text.caption.${toneOfEvent(layout.events[column])}`, { x: left, y: y(lane) + 21 }, text),
  ),
];

export const legend = () =>
  el(
    'p.legend',
    null,
    Object.entries({
      event: 'event',
      step: 'step',
      caused: 'caused',
      overtook: 'overtook',
      undoing: 'compensation',
      pause: 'pause',
    }).map(([key, text]) => el('span', null, el(`i.${key}`), text)),
  );
