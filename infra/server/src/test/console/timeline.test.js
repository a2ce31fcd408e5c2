import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import test from 'node:test';
import { caption, describe, isPlumbing, spell } from '../../main/resources/console/timeline/describe.js';
import { captionsOf, layOut } from '../../main/resources/console/timeline/layout.js';

const at = (second) => new Date(1000 * second).toISOString();
const event = (position, type, operationId, cause, data = {}) => ({
  position,
  id: `evt-${position}`,
  type: `dev.holdfast.${type}.v1`,
  aggregateType: 'volume',
  subject: 'data',
  time: at(position),
  operationId,
  causedBy: cause && `evt-${cause}`,
  data,
});
const operation = (id, from, to) => ({ id, target: 'data', startedAt: at(from), endedAt: to && at(to) });

const KNOWN = [
  event(10, 'internal.operation.step-started', 'rebuild', 9, { step: 'copy' }),
  event(20, 'volume.detach-requested', 'detach'),
  event(21, 'internal.order.cancelled', 'rebuild', 20),
  event(22, 'internal.operation.abandoned', 'rebuild', 21, { reason: { code: 'overtaken', eventId: 'evt-20' } }),
  event(23, 'volume.detached', 'detach', 20),
  event(24, 'internal.operation.step-finished', 'rebuild', 23),
  event(25, 'internal.operation.step-started', 'rebuild', 24, { step: 'delete-replicas' }),
  event(26, 'request.refused', null),
];
const layout = layOut(
  KNOWN.filter((each) => !isPlumbing(each)),
  KNOWN,
  [operation('rebuild', 1, null), operation('detach', 20, 23)],
);

test('each operation is a lane, whose bar runs off the ends that it outlasts', () => {
  assert.deepEqual(
    layout.lanes.map(({ key, columns, from, to, turn }) => [key, columns, from, to, turn]),
    [
      ['rebuild', [0, 2, 4], -1, 6, 2],
      ['detach', [1, 3], 1, 3, undefined],
      ['volume data', [5], 5, 5, undefined],
    ],
  );
});

test('arrows cross lanes, through hidden events, and mark what overtook', () => {
  assert.deepEqual(layout.arrows, [
    { from: 1, to: 2, overtook: true },
    { from: 3, to: 4, overtook: false },
  ]);
});

test('captions never overlap or leave the drawing, and the turn always has one', () => {
  for (let pitch = 1; pitch < 200; pitch++) {
    const width = 100 + 5 * pitch;
    const placed = captionsOf(layout, layout.lanes[0], (column) => 20 + column * pitch, width).sort(
      (a, b) => a.left - b.left,
    );
    assert.ok(placed.some(({ text }) => text === 'overtaken'));
    placed.forEach(({ right }, index) =>
      assert.ok(right <= (placed[index + 1]?.left ?? width + 0.01), `at a pitch of ${pitch}`),
    );
  }
});

test('a type or a kind that the console has never heard of reads as words', () => {
  assert.equal(describe(event(1, 'mirror.far-site-promoted', 'op')), 'Mirror far site promoted');
  assert.equal(
    describe(event(1, 'operation.ended', 'op', null, { kind: 'fail-over', state: 'half-done' })),
    'Fail over half done',
  );
  assert.equal(
    spell('plan', { lagBytes: 2048, node: { id: 'x', name: 'node-1' }, gone: null }),
    'lag bytes 2 KiB, node node-1',
  );
});

test('every stored sample of an event has words', () => {
  const resources = new URL('../../../../../src/test/resources/', import.meta.url);
  const files = readdirSync(resources)
    .filter((name) => /^format-\d+$/.test(name))
    .map((name) => new URL(`${name}/events.json`, resources))
    .filter(existsSync);
  const samples = files.flatMap((file) => Object.entries(JSON.parse(readFileSync(file, 'utf8'))));
  assert.ok(samples.length > 50);
  for (const [name, data] of samples) {
    const sample = { type: `dev.holdfast.${name}`, data };
    assert.doesNotMatch(
      [describe(sample), caption(sample), spell('data', data)].join(),
      /undefined|\[object|NaN/,
      name,
    );
  }
});
