import { expect, test } from 'vitest';
import { pod, workload } from '../../model/testing.ts';
import { loadScenario } from '../load.ts';

const objects = [workload('Deployment', 'web'), workload('StatefulSet', 'db'), pod('lone')];
const load = (annotate, more = {}, given: any[] = objects): any =>
  loadScenario([{ objects: given }], { annotate, ...more }).scenario;
const annotated = (list) =>
  list.flatMap(({ metadata, spec }) => {
    const own = (spec?.template?.metadata ?? metadata).annotations;
    return own && !own['kubeweave/assumed'] ? [metadata.name] : [];
  });

test.each([
  ['deploy/web', ['web']],
  ['sts/d*', ['db']],
  ['app in (web,db)', ['web', 'db']],
  ['pod/lone', ['lone']],
])('%s annotates the pods of %j', (target, names) => {
  expect(annotated(load({ [target]: { 'startup-seconds.main': '9' } }).objects)).toEqual(names);
});

test('what speaks of a workload goes on the workload, and a later step gets the same', () => {
  const annotate = { 'app=web': { 'kubeweave/min-available': '1', 'stop-seconds': '5' } };
  const scenario = load(annotate, { steps: [{ then: { objects: [objects[0]] } }] });
  for (const web of [scenario.objects[0], scenario.operations[0].objects[0]]) {
    expect(web.metadata.annotations).toEqual({ 'kubeweave/min-available': '1' });
    expect(web.spec.template.metadata.annotations).toEqual({ 'kubeweave/stop-seconds': '5' });
  }
});

test('in a dump it reaches what the workload owns', () => {
  const dumped = (object, uid, owner?) => {
    const ownerReferences = owner && [{ apiVersion: 'apps/v1', ...owner, controller: true }];
    return { ...object, metadata: { ...object.metadata, uid, ownerReferences } };
  };
  const dump = [
    dumped(objects[0], '1'),
    dumped(workload('ReplicaSet', 'web-a'), '2', { kind: 'Deployment', name: 'web', uid: '1' }),
    dumped(pod('web-a-b'), '3', { kind: 'ReplicaSet', name: 'web-a', uid: '2' }),
  ];
  expect(annotated(load({ 'deploy/web': { 'stop-code': '0' } }, {}, dump).objects)).toEqual([
    'web',
    'web-a',
    'web-a-b',
  ]);
});

test.each([
  [{ 'deploy/wbe': { run: 'crash' } }, 'deploy/wbe matches no object'],
  [{ 'deploy/web': { 'run.proxy': 'crash' } }, 'that can take run.proxy'],
  [{ 'deploy/web': { 'stop-second': '1' } }, 'kubeweave/stop-seconds'],
  [{ 'deploy/web': { needs: 'db' } }, 'expected svc/NAME, job/NAME or peers=N'],
  [{ web: { run: 'crash' } }, 'nor a selector'],
])('%j is refused', (annotate, message) => {
  expect(() => load(annotate)).toThrow(message);
});
