import { el } from '../lib/dom.js';
import { bytes, duration, number } from '../lib/format.js';
import { SPAN_MILLIS, ceiling, path } from '../lib/plot.js';
import { card, empty, muted } from './widgets.js';

/**
 * @typedef {object} Chart
 * @property {string} name
 * @property {keyof IoRates} read
 * @property {keyof IoRates} write
 * @property {(value: number) => string} format
 * @property {number} base of its units
 * @property {keyof Limits} [limit]
 */

/** @type {Chart[]} */
const CHARTS = [
  { name: 'IOPS', read: 'readIops', write: 'writeIops', format: number, base: 1000, limit: 'iops' },
  {
    name: 'Throughput',
    read: 'readBytesPerSecond',
    write: 'writeBytesPerSecond',
    format: (value) => `${bytes(value)}/s`,
    base: 1024,
    limit: 'bytesPerSecond',
  },
  {
    name: 'Latency',
    read: 'readLatencyMicros',
    write: 'writeLatencyMicros',
    format: (micros) => (micros < 1000 ? `${micros} µs` : `${number(Math.round(micros / 100) / 10)} ms`),
    base: 1000,
  },
];

const DIRECTIONS = /** @type {const} */ (['read', 'write']);

/** @type {(volume: Volume, samples: IoSample[]) => Child} */
export const ioCard = (volume, samples) =>
  volume.state === 'attached' &&
  volume.kind === 'replicated' &&
  card(
    'I/O',
    samples.length === 0
      ? empty('Its node has not reported its I/O.')
      : el(
          'div.charts',
          null,
          CHARTS.map((chart) => figure(chart, volume, samples)),
        ),
  );

/** @type {(chart: Chart, volume: Volume, samples: IoSample[]) => VNode} */
function figure(chart, volume, samples) {
  const limit = chart.limit && volume.limits[chart.limit];
  const peak = Math.max(...samples.flatMap(({ io }) => DIRECTIONS.map((direction) => io[chart[direction]] ?? 0)));
  const top = ceiling(peak, chart.base);
  return el(
    'figure.io-chart',
    null,
    el(
      'figcaption',
      null,
      el('strong', null, chart.name),
      el(
        'div',
        null,
        DIRECTIONS.map((direction) => {
          const now = volume.io?.[chart[direction]] ?? null;
          return el(`span.series.${direction}`, null, muted(direction), ' ', now === null ? '–' : chart.format(now));
        }),
      ),
    ),
    el('small.scale', null, el('span', null, chart.format(top)), limit && `Limit: ${chart.format(limit)} in all`),
    el(
      'svg',
      {
        viewBox: '0 0 100 100',
        preserveAspectRatio: 'none',
        role: 'img',
        'aria-label': `${chart.name} over the last ${duration(SPAN_MILLIS)}, at most ${chart.format(peak)}`,
      },
      el('path.grid', { d: 'M0,0H100M0,50H100M0,100H100' }),
      limit && limit <= top && el('path.limit', { d: `M0,${100 - (100 * limit) / top}H100` }),
      DIRECTIONS.map((direction) =>
        el(`path.${direction}`, {
          d: path(
            samples.map(({ time, io }) => ({ time: Date.parse(time), value: io[chart[direction]] })),
            top,
          ),
        }),
      ),
    ),
    el('small.scale', null, el('span', null, `${duration(SPAN_MILLIS)} ago`), 'now'),
  );
}
