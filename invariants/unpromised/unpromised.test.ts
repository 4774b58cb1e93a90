// properties/catalogue.test.ts shows that the search breaks each of these. Here: for the stated cause, and not always.
import { expect, test } from 'vitest';
import { catalogue, loadFailure } from '../../properties/catalogue.ts';
import { explore } from '../../properties/testing.ts';
import { unpromisedProperties } from './index.ts';

async function check(id, options, runs) {
  const failure = catalogue.find((each) => each.id === id)!;
  const { tally, counterexamples } = await explore(loadFailure(failure, options).scenario, { runs, failFast: true });
  return {
    causes: counterexamples.map(({ finding }) => finding.cause),
    exercised: tally.exercised.has(failure.breaks),
  };
}

test('each is off by default, and has a counterexample that says what holds instead', () => {
  const shown = catalogue.filter(({ holds }) => holds).map(({ breaks }) => breaks);
  expect(unpromisedProperties.filter(({ id, offByDefault }) => !offByDefault || !shown.includes(id))).toEqual([]);
});

test.each([
  ['disrupted-zone-keeps-pods', 'not-evicted'],
  ['tolerant-pod-stays-on-dead-node', 'tolerated'],
  ['statefulset-waits-for-dead-node', 'keeps-identity'],
  ['terminating-on-dead-node', 'no-kubelet'],
  ['terminating-under-finalizer', 'finalizer'],
  ['stale-kubelet-runs-pod-twice', 'started-from-the-past'],
])('%s fails as %s', async (id, cause) => {
  expect((await check(id, {}, 'default')).causes).toEqual([cause]);
});

test('no kubelet runs a pod twice while every API server is current', async () => {
  const faults = ['restart', 'watch-break', 'request-fails', 'reply-lost'];
  const passes = { causes: [], exercised: true };
  expect(await check('stale-kubelet-runs-pod-twice', { faults }, 150)).toEqual(passes);
  expect(await check('stale-kubelet-runs-pod-twice', { set: { 'apiserver-count': '1' } }, 20)).toEqual(passes);
});

const lines = (...texts) => ({ steps: texts.map((text) => ({ do: text })) });

test.each([
  ['old-pods-exceed-surge', { ...lines('scale deploy/web --replicas=0', 'rollout restart deploy/web') }, false],
  ['rollout-trusts-stale-status', {}, true],
  ['lost-bind-overfills-node', {}, true],
  ['bound-to-dead-node', {}, true],
  ['bound-to-tainted-node', {}, true],
  ['bound-to-deleted-node', {}, true],
  ['disrupted-zone-keeps-pods', lines('poweroff node-1'), true],
  ['terminating-on-dead-node', lines('delete pod web'), true],
  ['two-daemon-pods-on-a-node', {}, true],
  ['recreate-overlaps', {}, true],
  ['forbid-overlaps', {}, true],
  ['job-replaces-running-pod', {}, true],
  ['job-runs-twice', lines('settle'), true],
  ['taint-ignores-budget', lines('scale rs/web --replicas=2', 'scale rs/web --replicas=1'), true],
  ['failed-pods-pile-up', { nodeSize: 'cpu=4' }, false],
  ['nominee-starves-fitting-pod', {}, true],
  ['nominee-starves-fitting-pod', { properties: ['nominee-gets-its-node'] }, false],
])('the property holds in a calm run of %s %j', async (id, options, exercised) => {
  expect(await check(id, options, 1)).toEqual({ causes: [], exercised });
});
