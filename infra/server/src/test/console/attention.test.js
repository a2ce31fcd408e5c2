import assert from 'node:assert/strict';
import test from 'node:test';
import { concerns } from '../../main/resources/console/lib/attention.js';

const NOW = 10_000_000;
const ago = (seconds) => new Date(NOW - 1000 * seconds).toISOString();
const node = (name, more) => ({
  name,
  reachable: true,
  capacityBytes: 100,
  reservedBytes: 50,
  disks: [],
  differences: [],
  ...more,
});
const volume = (name, health) => ({ name, health, replicaCount: 2, replicas: [{ state: 'in-sync' }], waitingOn: null });
const running = (target, seconds, more) => ({
  kind: 'rebuild',
  target,
  startedAt: ago(seconds),
  steps: [],
  progress: null,
  ...more,
});

const WELL = {
  health: {},
  summary: { byHealth: { faulted: 0, degraded: 0 } },
  cluster: { state: 'active', members: [{}], quorate: true, drift: [] },
  settings: { rebuildsPerNode: 5, overProvisionPercent: 100 },
  nodes: [node('node-1')],
  targets: [{ name: 'offsite', trouble: null }],
  faulted: [],
  degraded: [],
  running: [],
  failed: [],
};
const found = (changes) => concerns({ ...WELL, ...changes }, NOW).map(({ what }) => what);

test('a well cluster needs nothing', () => assert.deepEqual(found({}), []));

test('the worst comes first, and volumes past the first few are counted', () => {
  assert.deepEqual(
    found({
      summary: { byHealth: { faulted: 1, degraded: 2001 } },
      settings: { ...WELL.settings, rebuildsPerNode: 0 },
      nodes: [node('full', { reservedBytes: 95 }), node('away', { reachable: false })],
      faulted: [volume('a', 'faulted')],
      degraded: [volume('b', 'degraded')],
    }),
    [
      'a is faulted',
      'away is unreachable',
      'Repairs are paused',
      'full has little room left',
      'b is degraded',
      '2,000 more are degraded',
    ],
  );
});

test('only the parts of the server that are unwell are named', () => {
  const health = { views: 'running', kafka: 'stalled at position 7', recovery: 'pending' };
  assert.deepEqual(
    found({ health }).map((heading) => heading.split(' ').at(-1)),
    ['recovery', 'kafka'],
  );
});

test('a backup target that cannot be read is named', () =>
  assert.deepEqual(found({ targets: [{ name: 'nas', trouble: 'It is absent.' }] }), [
    'The backup target nas cannot be read',
  ]));

test('room is judged by what may be promised', () => {
  assert.deepEqual(
    found({
      settings: { ...WELL.settings, overProvisionPercent: 200 },
      nodes: [node('node-1', { reservedBytes: 150 })],
    }),
    [],
  );
});

test('an operation needs attention when it stands still, or has just failed', () => {
  const headings = found({
    running: [running('young', 5), running('copying', 900, { progress: { bytesPerSecond: 1 } }), running('still', 900)],
    failed: [
      { kind: 'attach', target: 'lately', endedAt: ago(60) },
      { kind: 'attach', target: 'long-ago', endedAt: ago(9000) },
    ],
  });
  assert.deepEqual(
    headings.map((heading) => heading.split(' ')[1]),
    ['still', 'lately'],
  );
});
