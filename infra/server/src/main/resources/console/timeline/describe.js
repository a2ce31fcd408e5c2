// Words for events. They are made from the type's name and the shape of its data, so a new type needs nothing here.
import { bytes, duration, title, words } from '../lib/format.js';

export const OUTAGE = 'control-plane.outage';

/**
 * Such as `volume.created`.
 * @param {LoggedEvent} event
 */
export const typeOf = (event) => event.type.replace(/^dev\.holdfast\.|\.v\d+$/g, '');

/** @param {LoggedEvent} event */
export const isStep = (event) => typeOf(event) === 'internal.operation.step-started';

/**
 * From here on, its operation only undoes what it did.
 * @param {LoggedEvent} event
 */
export const isTurn = (event) => typeOf(event) === 'internal.operation.abandoned';

/** @param {LoggedEvent} event */
export const isPlumbing = (event) => typeOf(event).startsWith('internal.') && !isStep(event) && !isTurn(event);

/** @param {LoggedEvent} event */
export function describe(event) {
  const { data } = event;
  if (isStep(event)) return `Step: ${words(data.step)}`;
  if (isTurn(event)) return `${title(data.reason.code)}: undoing begins`;
  switch (typeOf(event)) {
    case 'operation.started':
      return `${title(data.kind)} started`;
    case 'operation.ended':
      return `${title(data.kind)} ${words(data.state)}`;
    case 'volume.health-changed':
      return `Replicas became ${data.to}`;
    case 'node.reachability-changed':
      return `Node became ${data.reachable ? 'reachable' : 'unreachable'}`;
    case OUTAGE:
      return `Control plane was away for ${duration(Date.parse(data.until) - Date.parse(data.from))}`;
    default:
      return title(typeOf(event).replace(/^internal\./, ''));
  }
}

/**
 * What is written under its mark, where there is room. Its lane already tells what was asked for, and how that ended.
 * @param {LoggedEvent} event
 */
export function caption(event) {
  if (isStep(event)) return words(event.data.step);
  if (isTurn(event)) return words(event.data.reason.code);
  if (event.operationId && /^operation\.(started|ended)$|^rebuild\.started$|-requested$/.test(typeOf(event))) return '';
  return describe(event)
    .toLowerCase()
    .replace(/^(volume|node) (became )?/, '');
}

/**
 * Whether it is bad news, or part of a compensation.
 * @type {(event: LoggedEvent) => Tone}
 */
export function toneOfEvent(event) {
  const text = describe(event);
  if (isTurn(event) || /compensated/.test(text)) return 'undone';
  return /faulted|failed|lost|damage left|refused|unreachable|was away/.test(text) ? 'bad' : /degraded/.test(text) ? 'warn' : 'plain';
}

/**
 * One value of an event's data.
 * @type {(name: string, value: any) => string}
 */
export function spell(name, value) {
  if (value === null) return '';
  if (typeof value === 'number' && name.endsWith('Bytes')) return bytes(value);
  if (typeof value !== 'object') return String(value);
  if (Array.isArray(value)) return value.map((item) => spell(name, item)).join('; ');
  if (name === 'node' && value.name) return value.name;
  if (name === 'reason' && value.detail) return value.detail;
  const parts = Object.entries(value).filter(([, inner]) => inner !== null);
  return parts
    .map(([key, inner]) => (name === 'labels' ? `${key}=${inner}` : `${words(key)} ${spell(key, inner)}`))
    .join(', ');
}
