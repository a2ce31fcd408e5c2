import assert from 'node:assert/strict';
import test from 'node:test';
import { bytes, duration } from '../../main/resources/console/lib/format.js';
import { labelLines, parseLabels } from '../../main/resources/console/lib/labels.js';
import { href, parseRoute } from '../../main/resources/console/lib/route.js';

const ODD = [...'a=&?#/%+<>"\\ é😀'];

/** Seeded texts that begin and end with a letter. */
function* texts() {
  let seed = 1;
  const next = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
  for (let made = 0; made < 500; made++)
    yield `x${Array.from({ length: next(12) }, () => ODD[next(ODD.length)]).join('')}x`;
}

test('any text survives a link', () => {
  for (const search of texts()) {
    assert.deepEqual(parseRoute(href('volumes/data', { search, empty: '' })), {
      section: 'volumes',
      name: 'data',
      query: { search },
    });
  }
});

test('a typed link may have capitals, broken escapes or nothing', () => {
  assert.deepEqual(parseRoute('#Volumes/Data?search=100%'), {
    section: 'volumes',
    name: 'data',
    query: { search: '100%' },
  });
  assert.equal(parseRoute('').section, 'overview');
});

test('labels survive their form, with any line ends, blank lines and a byte-order mark', () => {
  for (const value of texts()) {
    const labels = { constructor: value, empty: '' };
    assert.deepEqual(parseLabels(`\uFEFF${labelLines(labels).join('\r\n \r\n')}\r`), labels);
  }
});

test('a label without a value, or given twice, is refused by its text', () => {
  assert.throws(() => parseLabels('a=1\nteam'), /“team” as key=value/);
  assert.throws(() => parseLabels('a=1\na = 2'), /“a” is given twice/);
});

test('sizes and durations are rounded into the unit that reads best', () => {
  assert.deepEqual([0, 1536, 2 ** 30 - 512, 2 ** 46].map(bytes), ['0 B', '1.5 KiB', '1 GiB', '64 TiB']);
  assert.deepEqual([-5, 879, 2140, 90_000, 3_540_000, 3e8].map(duration), [
    '0 ms',
    '879 ms',
    '2.1 s',
    '90 s',
    '59 min',
    '3 days',
  ]);
});
