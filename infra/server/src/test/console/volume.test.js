import assert from 'node:assert/strict';
import test from 'node:test';
import { createVolume } from '../../main/resources/console/actions/volume.js';

test('a local volume is asked for by its kind, and without a count of replicas', () => {
  const body = (kind) => createVolume([]).change({ name: 'db', size: '1Gi', replicas: '3', kind, labels: '', tags: '' }).body;
  assert.deepEqual(body('local'), { size: '1Gi', kind: 'local', labels: {}, nodeTags: [] });
  assert.deepEqual(body('replicated'), { size: '1Gi', replicaCount: 3, labels: {}, nodeTags: [] });
});
