import assert from 'node:assert/strict';
import test from 'node:test';
import { SPAN_MILLIS, ceiling, path } from '../../main/resources/console/lib/plot.js';

test('a scale ends at a round value in its own unit, and never at zero', () => {
  assert.deepEqual(
    [0, 10, 11, 501, 1000, 1001, 43_000].map((peak) => ceiling(peak, 1000)),
    [2, 10, 20, 1000, 1000, 2000, 50_000],
  );
  assert.equal(ceiling(43 * 2 ** 20, 1024), 50 * 2 ** 20);
  assert.equal(ceiling(600 * 2 ** 20, 1024), 2 ** 30);
});

test('a line ends at the right edge, breaks where there is no value, and drops what is too old', () => {
  const points = [7, 0, 5, null, 10, 10].map((value, index) => ({ time: (index * SPAN_MILLIS) / 4, value }));
  assert.equal(path(points, 10), 'M0,100h0L25,50M75,0h0L100,0');
});
