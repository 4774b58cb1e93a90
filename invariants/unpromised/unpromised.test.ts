// catalogue/catalogue.test.ts shows that the search breaks each of these. Here: for the stated cause, and not always.
import { expect, test } from 'vitest';
import { catalogue, loadFailure } from '../../catalogue/catalogue.ts';
import { explore } from '../../catalogue/testing.ts';
import { unpromisedProperties } from './index.ts';

async function check(id, options, runs) {
  const failure = catalogue.find((each) => each.id === id)!;
  const { tally, counterexamples } = await explore(loadFailure(failure, options).scenario, { runs, failFast: true });
  return {
    causes: counterexamples.map(({ finding }) => finding.cause),
    exercised: tally.exercised.has(options.properties?.[0] ?? failure.breaks),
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
  ['job-replaces-running-pod', 'overlaps-terminating'],
])('%s fails as %s', async (id, cause) => {
  expect((await check(id, {}, 'default')).causes).toEqual([cause]);
});

test('no kubelet runs a pod twice while every API server is current', async () => {
  const faults = ['restart', 'watch-break', 'request-fails', 'reply-lost'];
  const passes = { causes: [], exercised: true };
  expect(await check('stale-kubelet-runs-pod-twice', { faults }, 100)).toEqual(passes);
  expect(await check('stale-kubelet-runs-pod-twice', { set: { 'apiserver-count': '1' } }, 20)).toEqual(passes);
});

const lines = (...texts) => ({ steps: texts.map((text) => ({ do: text })) });

test.each([
  ['rollout-trusts-stale-status', { properties: ['pods-within-surge'] }],
  ['rollout-trusts-stale-status', {}],
  ['lost-bind-overfills-node', {}],
  ['bound-to-dead-node', {}],
  ['bound-to-tainted-node', {}],
  ['bound-to-deleted-node', {}],
  ['disrupted-zone-keeps-pods', lines('poweroff node-1')],
  ['terminating-on-dead-node', lines('delete pod web')],
  ['two-daemon-pods-on-a-node', {}],
  ['recreate-overlaps', {}],
  ['forbid-overlaps', {}],
  ['job-replaces-running-pod', {}],
  ['job-runs-twice', lines('settle')],
  ['taint-ignores-budget', lines('scale rs/web --replicas=2', 'scale rs/web --replicas=1')],
  ['taint-ignores-budget', { properties: ['failed-pods-bounded'], ...lines('pressure node-1 disk') }],
  ['nominee-starves-fitting-pod', {}],
  ['nominee-starves-fitting-pod', { properties: ['nominee-gets-its-node'] }],
])('the property holds in a calm run of %s %j', async (id, options) => {
  expect(await check(id, options, 1)).toEqual({ causes: [], exercised: true });
});
