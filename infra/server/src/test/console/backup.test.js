import assert from 'node:assert/strict';
import test from 'node:test';
import { restore, setTarget } from '../../main/resources/console/actions/backup.js';
import { scheduleText } from '../../main/resources/console/lib/schedules.js';

const sent = (change) => JSON.parse(JSON.stringify(change.body));

test('a new target needs a free name and the same passphrase twice', () => {
  const { change } = setTarget([{ name: 'nas' }]);
  const typed = { name: 'offsite', url: 's3://b', passphrase: 'p', again: 'p', region: '', secretKey: ' k ' };

  assert.deepEqual(sent(change(typed)), { url: 's3://b', passphrase: 'p', secretKey: 'k' });
  assert.throws(() => change({ ...typed, again: 'q' }), /differ/);
  assert.throws(() => change({ ...typed, name: 'NAS' }), /taken/);
});

test('a restore leaves the count of replicas to the backup, unless one is typed', () => {
  const { change } = restore({ id: 'bak-1', target: 'nas', volume: 'db', name: 'monday', sizeBytes: 1 });
  const from = { target: 'nas', backup: 'bak-1' };

  assert.deepEqual(sent(change({ name: 'a', as: 'ordinary', replicas: '', labels: '' })), { labels: {}, from });
  assert.deepEqual(sent(change({ name: 'a', as: 'standby', replicas: '2', labels: 'site=b' })), {
    replicaCount: 2,
    labels: { site: 'b' },
    from: { ...from, standby: true },
  });
});

test('a schedule says what it takes, when, and what it keeps', () => {
  assert.equal(
    scheduleText({ name: 'often', everySeconds: 9000, keep: 3 }),
    'often: snapshots, every 150 min; keeps 3 newest',
  );
  const nightly = { name: 'nightly', everySeconds: 0, cron: '@daily', timeZone: 'Asia/Tokyo', keep: 0, keepDaily: 7 };
  assert.equal(
    scheduleText({ ...nightly, keepWeekly: 4, target: 'nas', selector: 'tier=gold' }),
    'nightly (for tier=gold): backups to nas, cron @daily in Asia/Tokyo; keeps 7 daily, 4 weekly',
  );
});
