// catalogue.test.ts shows that each race is found. These show that it is told by its cause, and is gone once mended.
import { expect, it } from 'vitest';
import { node, pod, workload } from '../model/testing.ts';
import { catalogue, loadFailure } from './catalogue.ts';
import { explore, search } from './testing.ts';

const scenarioOf = (id) => loadFailure(catalogue.find((each) => each.id === id)).scenario;
const causes = (findings) => findings.map(({ cause }) => cause);

it.each([
  ['assumed-pod-outlives-tombstone', 'scheduler', 'still counts web-'],
  ['expectations-never-expire', 'controller-manager', 'still expects to see 1 new pod'],
  ['recreated-set-inherits-expectations', 'controller-manager', 'still expects to see 1 new pod'],
  ['terminal-phase-before-teardown', 'kubelet/node-1', 'which has Succeeded'],
  ['restart-counts-finished-pods', 'kubelet/node-1', 'still counts task'],
  ['kubelet-deletes-by-name', 'kubelet/node-1', 'it meant an earlier Pod'],
  ['job-finalizer-leak', 'controller-manager', 'nothing removes its finalizer'],
  ['cronjob-forgets-job', 'controller-manager', 'no later sync recorded the Job'],
  ['taint-eviction-skips-namesake', 'controller-manager', 'takes it for an earlier pod'],
  ['gc-misplaces-owner', 'controller-manager', 'deletes ConfigMap child'],
])('%s blames the %s, and the stock model passes the same search', async (id, witness, cause) => {
  const scenario = scenarioOf(id);
  const { tally, counterexamples } = await explore(scenario, { runs: 'default', failFast: true });
  expect(counterexamples[0].finding).toMatchObject({ witness, message: expect.stringContaining(cause) });
  expect(await search(scenario, { bugs: [], runs: tally.runs })).toEqual([]);
});

it('a scheduler that forgets a deleted pod at once keeps deleted-pods-released', async () => {
  const scenario = scenarioOf('deleted-pod-stays-assumed');
  const { tally, counterexamples } = await explore(scenario, { runs: 'default', failFast: true });
  expect(counterexamples[0].finding.cause).toBe('bind-under-way');
  expect(
    await search(scenario, { runs: 2 * tally.runs, broken: { scheduler: { forgetsDeletedAtOnce: true } } }),
  ).toEqual([]);
});

it('expectations that never expire make no pod twice', async () => {
  const scenario = scenarioOf('expired-expectations-add-pods');
  expect(causes(await search(scenario, { runs: 60 }))).toEqual(['expectations-expired']);
  expect(await search(scenario, { runs: 60, bugs: ['expectations-never-expire'] })).toEqual([]);
});

it('an excess pod after a lost reply is blamed on that', async () => {
  const options = { faults: ['reply-lost'], properties: ['no-excess-replicas'], runs: 2000, failFast: true };
  expect(causes(await search([node('node-1'), workload('ReplicaSet', 'web')], options))).toEqual(['reply-lost']);
});

it('a rejection for a pod that the scheduler had not seen is blamed on the scheduler', async () => {
  const objects = [node('node-1', { cpu: '1' }), pod('web', { cpu: '1' })];
  const pinned = pod('pinned', { cpu: '1', nodeName: 'node-1' });
  const operations = [{ verb: 'apply', line: 'apply', objects: [pinned] }];
  const options = { operations, faults: [], properties: ['scheduled-pods-are-admitted'], failFast: true };
  expect(await search(objects, options)).toMatchObject([{ cause: 'node-overbooked', witness: 'scheduler' }]);
});
