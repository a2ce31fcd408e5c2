// Turns events into lanes and arrows. Columns are events in log order, not time: a saga takes milliseconds, and the gap to the
// next may be days.
import { OUTAGE, caption, isStep, isTurn, toneOfEvent, typeOf } from './describe.js';

const LETTER_WIDTH = 6.1;
const CAPTION_GAP = 4;
const LONG_STEP_MILLIS = 3000;

/**
 * @typedef {object} Lane
 * @property {string} key
 * @property {number} row
 * @property {Operation | undefined} operation absent for what happens outside of any
 * @property {string} subject
 * @property {number[]} columns of its events
 * @property {number} from where its bar begins, which is -1 if that was before the first column
 * @property {number} to where its bar ends, which is past the last column if it went on
 * @property {number | undefined} turn where it began to undo its work
 *
 * @typedef {{from: number, to: number, overtook: boolean}} Arrow between columns
 * @typedef {{events: LoggedEvent[], lanes: Lane[], laneAt: Lane[], causes: (number | undefined)[], arrows: Arrow[]}} Layout
 */

/**
 * @param {LoggedEvent[]} events those to draw, oldest first
 * @param {LoggedEvent[]} known these and the hidden ones, through which causes are followed
 * @param {Operation[]} operations
 * @returns {Layout}
 */
export function layOut(events, known, operations) {
  const laneAt = lanesOf(events, operations);
  const causes = causesOf(events, known);
  /** @type {Map<string, Arrow>} */
  const arrows = new Map();
  causes.forEach((from, to) => {
    // Within a lane the order says enough, and one arrow stands for all that a cause did to another lane.
    const key = `${from} ${laneAt[to].key}`;
    if (from !== undefined && laneAt[from] !== laneAt[to] && (isTurn(events[to]) || !arrows.has(key))) {
      arrows.set(key, { from, to, overtook: isTurn(events[to]) });
    }
  });
  return { events, lanes: [...new Set(laneAt)], laneAt, causes, arrows: [...arrows.values()] };
}

/** @type {(events: LoggedEvent[], operations: Operation[]) => Lane[]} */
function lanesOf(events, operations) {
  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  const [first, last] = [events[0], events.at(-1)].map((event) => Date.parse(event?.time ?? ''));
  return events.map((event, column) => {
    const subject = event.subject ?? (typeOf(event) === OUTAGE ? 'control plane' : event.aggregateType);
    const key = event.operationId ?? `${event.aggregateType} ${subject}`;
    const operation = operations.find(({ id }) => id === key);
    const from = operation && Date.parse(operation.startedAt) < first ? -1 : column;
    const lane = lanes.get(key) ?? {
      key,
      row: lanes.size,
      operation,
      subject: operation?.target ?? subject,
      columns: [],
      from,
      to: column,
      turn: undefined,
    };
    lanes.set(key, lane);
    lane.columns.push(column);
    lane.to = operation && (!operation.endedAt || Date.parse(operation.endedAt) > last) ? events.length : column;
    if (isTurn(event)) lane.turn ??= column;
    return lane;
  });
}

/**
 * For each event, the column of its nearest cause that is drawn.
 * @type {(events: LoggedEvent[], known: LoggedEvent[]) => (number | undefined)[]}
 */
function causesOf(events, known) {
  const columns = new Map(events.map(({ id }, column) => [id, column]));
  const byId = new Map(known.map((event) => [event.id, event]));
  return events.map((event) => {
    let id = (isTurn(event) && event.data.reason.eventId) || event.causedBy;
    while (id && !columns.has(id)) id = byId.get(id)?.causedBy;
    return columns.get(id);
  });
}

/**
 * The captions of a lane that fit side by side. The turn comes first, then bad news, then the steps that took long, then the rest in order.
 * @type {(layout: Layout, lane: Lane, x: (column: number) => number, width: number) => {text: string, left: number, column: number}[]}
 */
export function captionsOf({ events }, lane, x, width) {
  /** @param {number} column */
  const weight = (column) => {
    const next = events[lane.columns[lane.columns.indexOf(column) + 1]];
    const millis = next
      ? Date.parse(next.time) - Date.parse(events[column].time)
      : lane.to === events.length
        ? LONG_STEP_MILLIS
        : 0;
    if (isStep(events[column])) return millis >= LONG_STEP_MILLIS ? 2 : 0;
    return isTurn(events[column]) ? 4 : toneOfEvent(events[column]) === 'plain' ? 1 : 3;
  };
  /** @type {{text: string, left: number, right: number, column: number}[]} */
  const placed = [];
  for (const column of [...lane.columns].sort((a, b) => weight(b) - weight(a))) {
    const text = caption(events[column]);
    const length = text.length * LETTER_WIDTH;
    // A caption begins at its mark, or just past the arrow that ends at a turn.
    const left = Math.min(x(column) + (isTurn(events[column]) ? 7 : -4), width - length);
    const fits =
      left >= x(column) - 3 * LETTER_WIDTH &&
      placed.every((other) => left > other.right + CAPTION_GAP || left + length + CAPTION_GAP < other.left);
    if (text && fits) placed.push({ text, left, right: left + length, column });
  }
  return placed;
}
