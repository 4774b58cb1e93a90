import { describe, expect, test } from 'vitest';
import { runLines, twoNodes } from '../../../manifests/lines/testing.ts';
import { all, node, pod, template, workload } from '../../testing.ts';

const web = (spec = {}, options = {}) => workload('Deployment', 'web', { replicas: 2, ...spec }, options);
const run = (objects, lines, more = {}) => runLines([...twoNodes, ...objects], lines, more);
const images = (world) => all(world, 'Pod').map(({ spec }) => spec.containers[0].image);

test('a selector means every match, and PREFIX* means one', () => {
  const deleted = (line) =>
    run([web()], [line]).facts.filter(
      ({ type, actor, request }) => type === 'request' && actor === 'user' && request.verb === 'delete',
    );
  expect(deleted('delete pod -l app=web')).toHaveLength(2);
  expect(deleted('delete pod web-*')).toHaveLength(1);
});

test('a relabelled pod is released and replaced', () => {
  const { world } = run([web()], ['label pod web-* app=debug --overwrite']);
  expect(
    all(world, 'Pod')
      .map(({ metadata }) => metadata.labels.app)
      .sort(),
  ).toEqual(['debug', 'web', 'web']);
});

test('--cascade=orphan leaves the dependents, and what the user deletes is no longer applied', () => {
  const { world } = run([web()], ['delete deploy web --cascade=orphan']);
  expect([all(world, 'Deployment').length, all(world, 'Pod').length, world.applied.size]).toEqual([0, 2, 0]);
});

test('what fails only at run time is a fact', () => {
  const lines = [
    'rollout resume deploy/web',
    'rollout undo deploy/web',
    'scale deploy/web --replicas=1 --current-replicas=3',
    'taint node node-1 a-',
    'delete deploy web',
    'scale deploy/web --replicas=1',
    'delete pod -l app=web',
  ];
  const reasons = run([web()], lines).refusals.map(({ reason }) => reason);
  expect(reasons).toEqual(['not-paused', 'no-revision', 'other-replicas', 'no-taint', 'server', 'no-match']);
});

test.each(['Deployment', 'DaemonSet', 'StatefulSet'])(
  'a %s goes back to the last revision, or to a named one',
  (kind) => {
    const objects = [workload(kind, 'web', kind === 'DaemonSet' ? {} : { replicas: 2 })];
    const lines = [`set image ${kind}/web main=app:2`, `set image ${kind}/web main=app:3`];
    expect(images(run(objects, [...lines, `rollout undo ${kind}/web`]).world)).toEqual(['app:2', 'app:2']);
    expect(images(run(objects, [...lines, `rollout undo ${kind}/web --to-revision=1`]).world)).toEqual([
      'app:1',
      'app:1',
    ]);
  },
);

test('a paused Deployment rolls only once it is resumed', () => {
  const lines = ['rollout pause deploy/web', 'set image deploy/web main=app:2'];
  expect(images(run([web()], lines).world)).toEqual(['app:1', 'app:1']);
  expect(images(run([web()], [...lines, 'rollout resume deploy/web']).world)).toEqual(['app:2', 'app:2']);
});

test('every restart makes a new template, whatever the time and whatever was undone', () => {
  const names = (lines) => all(run([web()], lines).world, 'ReplicaSet').map(({ metadata }) => metadata.name);
  const restart = 'rollout restart deploy/web';
  expect(names([restart, 'rollout undo deploy/web', restart])).toHaveLength(3);
  expect(names(['wait 1h', restart])).toEqual(names([restart]));
});

test('taints are added, overwritten and removed by key and effect', () => {
  const lines = [
    'taint node node-1 a=1:NoSchedule a:NoExecute b:NoSchedule',
    'taint node node-1 a=2:NoSchedule b- --overwrite',
  ];
  expect(run([], lines).get('Node', 'node-1').spec.taints).toMatchObject([
    { key: 'a', value: '2', effect: 'NoSchedule' },
    { key: 'a', effect: 'NoExecute' },
  ]);
});

test('replace --force makes the pod again only once the old one is gone', () => {
  const files = { 'p.yaml': [pod('solo', { cpu: '1' })] };
  const { get, refusals } = run([pod('solo')], ['replace --force -f p.yaml', 'label pod solo next=yes'], { files });
  expect(refusals).toEqual([]);
  expect(get('Pod', 'solo')).toMatchObject({
    metadata: { labels: { next: 'yes' } },
    spec: { containers: [{ resources: { requests: { cpu: '1' } } }] },
  });
});

test('a Job made from a CronJob belongs to it', () => {
  const spec = { schedule: '@yearly', jobTemplate: { spec: { template: template({ restartPolicy: 'Never' }) } } };
  const cronJob = { apiVersion: 'batch/v1', kind: 'CronJob', metadata: { name: 'report', namespace: 'default' }, spec };
  const job = run([cronJob], ['create job once --from=cj/report']).get('Job', 'once');
  expect(job).toMatchObject({ metadata: { ownerReferences: [{ name: 'report' }] }, status: { succeeded: 1 } });
});

describe('apply', () => {
  const after = (first, lines, second) =>
    run([first], [...lines, 'apply -f next.yaml'], { files: { 'next.yaml': [second] } });
  const withContainers = (...containers) => web({}, { containers });

  test('resets what the manifest sets, keeps what it never set, and removes what it stopped setting', () => {
    const scale = ['scale deploy/web --replicas=4'];
    const unset = web({ replicas: undefined });
    const replicas = (first, second) => after(first, scale, second).get('Deployment', 'web').spec.replicas;
    expect([replicas(web(), web()), replicas(unset, unset), replicas(web(), unset)]).toEqual([2, 4, 1]);
  });

  test('merges lists by their keys', () => {
    const first = withContainers(
      { name: 'a', image: 'a:1', env: [{ name: 'OLD', value: '1' }] },
      { name: 'b', image: 'b:1' },
    );
    const second = withContainers(
      { name: 'c', image: 'c:1' },
      { name: 'a', image: 'a:2', env: [{ name: 'NEW', value: '1' }] },
    );
    const { containers } = after(first, ['set env deploy/web -c a MINE=1'], second).get('Deployment', 'web').spec
      .template.spec;
    expect(containers.map(({ image }) => image)).toEqual(['c:1', 'a:2']);
    expect(containers[1].env.map(({ name }) => name).sort()).toEqual(['MINE', 'NEW']);
  });

  test('adds a container whole, and set env appends', () => {
    const ports = [
      { containerPort: 53, protocol: 'UDP' },
      { containerPort: 53, protocol: 'TCP' },
    ];
    const files = {
      'next.yaml': [withContainers({ name: 'dns', image: 'dns:1', ports, env: [{ name: 'B', value: '1' }] })],
    };
    const { spec } = run([web()], ['apply -f next.yaml', 'set env deploy/web A=1'], { files }).get('Deployment', 'web');
    expect(spec.template.spec.containers).toMatchObject([{ ports, env: [{ name: 'B' }, { name: 'A' }] }]);
  });

  test('clears a defaulted rollingUpdate when the strategy becomes Recreate', () => {
    const { get } = after(web(), [], web({ strategy: { type: 'Recreate' } }));
    expect(get('Deployment', 'web').spec.strategy).toEqual({ type: 'Recreate' });
  });

  test('of the same manifest changes nothing, even with repeated keys and respelt quantities', () => {
    const ports = [{ containerPort: 53, protocol: 'UDP' }, { containerPort: 53 }];
    const dns = withContainers({ name: 'dns', image: 'dns:1', ports, resources: { requests: { cpu: 0.5 } } });
    expect(after(dns, [], structuredClone(dns)).get('Deployment', 'web').metadata.generation).toBe(1);
  });

  test('of a new Node adds a machine, which registers it and runs pods', () => {
    const { world } = after(workload('DaemonSet', 'agent'), [], node('node-3'));
    expect(all(world, 'Pod').filter(({ status }) => status.phase === 'Running')).toHaveLength(3);
  });
});
