import assert from 'node:assert/strict';
import test from 'node:test';
import { createVolume, editVolume } from '../../main/resources/console/actions/volume.js';

test('a local volume is asked for by its kind, and without a count of replicas', () => {
  const body = (kind) => createVolume([]).change({ name: 'db', size: '1Gi', replicas: '3', kind, labels: '', tags: '' }).body;
  assert.deepEqual(body('local'), { size: '1Gi', kind: 'local', labels: {}, nodeTags: [] });
  assert.deepEqual(body('replicated'), { size: '1Gi', replicaCount: 3, labels: {}, nodeTags: [] });
});

test('an edit sends both limits if either has changed, and rounds neither', () => {
  const limits = { iops: 500, bytesPerSecond: 1536 * 1024 };
  const question = editVolume({ name: 'db', id: 'vol-1', revision: 3, replicaCount: 2, labels: {}, nodeTags: [], limits });
  const shown = Object.fromEntries(question.fields.map(({ name, value }) => [name, value]));

  assert.equal(question.change(shown).body.limits, undefined);
  const { body, pin } = question.change({ ...shown, iops: '' });
  assert.deepEqual(body.limits, { iops: 0, bytesPerSecond: '1536Ki' });
  assert.equal(pin, 'vol-1:3');
});
