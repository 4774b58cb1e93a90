import { describe, expect, test } from 'vitest';
import { MINUTE, SECOND } from '../../objects/time.ts';
import { all, request, settle, wait, workload } from '../../testing.ts';
import {
  conditionOf,
  create,
  edit,
  livePods,
  makeReady,
  one,
  remove,
  runPods,
  setImage,
  start,
  unreadyPods,
} from '../shared/testing.ts';
import { templateHash } from '../shared/template-hash.ts';

const REVISION = 'deployment.kubernetes.io/revision';
const rolling = (maxSurge, maxUnavailable) => ({
  strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge, maxUnavailable } },
});
const deployment = (replicas, spec = {}) =>
  workload('Deployment', 'web', { replicas, ...spec }, { nodeName: 'node-1' });

const web = (world) => one(world, 'Deployment');
const sizes = (world) => all(world, 'ReplicaSet').map((set) => set.spec.replicas);
const revisions = (world) => all(world, 'ReplicaSet').map((set) => Number(set.metadata.annotations[REVISION]));
const progress = (world) => conditionOf(web(world), 'Progressing').reason;

function running(replicas, spec = {}, broken = {}) {
  const world = start([deployment(replicas, spec)], {}, broken);
  runPods(world);
  wait(world, SECOND);
  return world;
}

/** The sets' sizes after each write that changed one. */
function steps(facts, ...initial) {
  const current = new Map<string, number>(initial.map((set) => [set.metadata.name, set.spec.replicas]));
  const sequence: string[] = [];
  for (const { type, change } of facts) {
    if (
      type !== 'write' ||
      change.kind !== 'ReplicaSet' ||
      change.previous?.spec.replicas === change.next.spec.replicas
    )
      continue;
    current.set(change.next.metadata.name, change.next.spec.replicas);
    sequence.push(`(${[...current.values()]})`);
  }
  return sequence.join(' ');
}

function change(world, patch, run = settle) {
  const sets = all(world, 'ReplicaSet');
  if (typeof patch === 'string') setImage(world, web(world), patch);
  else edit(world, web(world), { spec: patch });
  const sequence = steps(run(world), ...sets);
  wait(world, SECOND);
  return sequence;
}

test('a new Deployment makes one ReplicaSet, reports it, and leaves no timer', () => {
  const world = running(3);
  const set = one(world, 'ReplicaSet');
  const hash = set.metadata.labels['pod-template-hash'];
  expect(set.metadata.name).toBe(`web-${hash}`);
  expect(set.spec.selector.matchLabels).toEqual({ app: 'web', 'pod-template-hash': hash });
  expect(set.metadata.annotations).toEqual({
    [REVISION]: '1',
    'deployment.kubernetes.io/desired-replicas': '3',
    'deployment.kubernetes.io/max-replicas': '4',
  });
  expect(web(world).metadata).toMatchObject({ generation: 1, annotations: { [REVISION]: '1' } });
  expect(web(world).status).toMatchObject({ replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3 });
  expect(web(world).status.conditions.map(({ reason }) => reason)).toEqual([
    'MinimumReplicasAvailable',
    'NewReplicaSetAvailable',
  ]);
  expect(world.timers).toEqual([]);
});

test('the template hash depends on the template and the collision count alone', () => {
  const { metadata, spec } = deployment(1).spec.template;
  expect(templateHash({ metadata, spec })).toBe(templateHash(structuredClone({ spec, metadata })));
  expect(templateHash({ metadata, spec })).not.toBe(templateHash({ metadata, spec }, 1));
  expect(templateHash({ metadata, spec })).not.toBe(templateHash({ spec }));
});

describe('RollingUpdate', () => {
  test.each([
    [3, {}, 1, '(3,1) (2,1) (2,2) (1,2) (1,3) (0,3)'],
    [3, rolling(1, 0), 1, '(3,1) (2,1) (2,2) (1,2) (1,3) (0,3)'],
    [3, rolling(0, '25%'), 1, '(3,0) (2,0) (2,1) (1,1) (1,2) (0,2) (0,3)'],
    [10, {}, 1, '(10,3) (8,3) (8,5) (7,5) (7,6) (6,6) (6,7) (5,7) (5,8) (4,8) (4,9) (3,9) (3,10) (2,10) (1,10) (0,10)'],
    [10, {}, 5, '(10,3) (8,3) (8,5) (3,5) (3,10) (0,10)'],
  ])('of %i replicas with %j, %i ready at a time', (replicas, spec, batch, sequence) => {
    const world = running(replicas, spec);
    expect(change(world, 'app:2', (each) => runPods(each, batch))).toBe(sequence);
    expect(progress(world)).toBe('NewReplicaSetAvailable');
  });

  test('is refused with no room on either side', () => {
    const reply = request(start([]), { verb: 'create', kind: 'Deployment', object: deployment(3, rolling(0, 0)) });
    expect(reply.reason).toBe('Invalid');
  });

  test('does not count terminating pods against the surge', () => {
    const world = running(3);
    change(world, 'app:2', runPods);
    expect([all(world, 'Pod').length, livePods(world).length]).toEqual([6, 3]);
  });

  test('scales both sets in proportion', () => {
    const world = running(10);
    change(world, 'app:2');
    expect([15, 5, 10].map((replicas) => change(world, { replicas }))).toEqual([
      '(12,5) (12,7)',
      '(4,7) (4,3)',
      '(7,3) (7,6)',
    ]);
  });

  test('rolls over to a third template by dropping the unavailable pods', () => {
    const world = running(10);
    change(world, 'app:2');
    expect(change(world, 'app:3')).toBe('(8,5,0) (8,0,0) (8,0,5)');
  });

  test('waits minReadySeconds for each new pod', () => {
    const world = running(1);
    change(world, { minReadySeconds: 20 });
    wait(world, MINUTE);
    change(world, 'app:2');
    makeReady(world);
    wait(world, 19 * SECOND);
    expect(sizes(world)).toEqual([1, 1]);
    wait(world, SECOND);
    expect(sizes(world)).toEqual([0, 1]);
  });

  test('times out a second after its deadline, does not roll back, and can still finish', () => {
    const world = running(3);
    change(world, 'app:2');
    wait(world, 599 * SECOND);
    expect(progress(world)).toBe('ReplicaSetUpdated');
    wait(world, SECOND);
    expect([progress(world), sizes(world), world.timers]).toEqual(['ProgressDeadlineExceeded', [3, 1], []]);
    runPods(world);
    expect(progress(world)).toBe('NewReplicaSetAvailable');
  });
});

test('scaling and annotating start no rollout, and a pod lost later starts no deadline', () => {
  const world = running(2);
  edit(world, web(world), { metadata: { annotations: { team: 'shop' } } });
  expect(change(world, { replicas: 4 })).toBe('(4)');
  expect(one(world, 'ReplicaSet').metadata.annotations).toMatchObject({ team: 'shop', [REVISION]: '1' });
  expect([progress(world), unreadyPods(world).length, world.timers]).toEqual(['NewReplicaSetAvailable', 2, []]);
});

describe('Recreate', () => {
  function waitingForOldPod(age = 0) {
    const world = running(1, { strategy: { type: 'Recreate' } });
    wait(world, age);
    expect(change(world, 'app:2')).toBe('(0)');
    return world;
  }
  const fail = (world) => edit(world, one(world, 'Pod'), { status: { phase: 'Failed' } }, 'status');

  test('makes no new set until the last old pod is removed', () => {
    const world = waitingForOldPod();
    remove(world, one(world, 'Pod'), { gracePeriodSeconds: 0 });
    settle(world);
    expect(sizes(world)).toEqual([0, 1]);
  });

  test.each([
    ['an edit', (world) => edit(world, web(world), { metadata: { labels: { poke: 'yes' } } })],
    ['the progress deadline', (world) => wait(world, 10 * MINUTE)],
  ])('stalls on an old pod that fails but stays, until %s', (_name, wake) => {
    const world = waitingForOldPod();
    fail(world);
    wait(world, 25 * SECOND);
    expect(sizes(world)).toEqual([0]);
    wake(world);
    settle(world);
    expect(sizes(world)).toEqual([0, 1]);
  });

  test('does not stall once the deadline of the previous rollout has passed', () => {
    const world = waitingForOldPod(20 * MINUTE);
    fail(world);
    settle(world);
    expect(sizes(world)).toEqual([0, 1]);
  });
});

describe('a paused Deployment', () => {
  test('scales but does not roll', () => {
    const world = running(2);
    change(world, { paused: true });
    expect([change(world, 'app:2'), change(world, { replicas: 3 })]).toEqual(['', '(3)']);
    expect(progress(world)).toBe('DeploymentPaused');
  });

  test('holds a canary past the deadline, and finishes when resumed', () => {
    const world = running(4, rolling(1, 0));
    change(world, 'app:2');
    change(world, { paused: true }, runPods);
    wait(world, 20 * MINUTE);
    expect([sizes(world), progress(world)]).toEqual([[4, 1], 'DeploymentPaused']);
    change(world, { paused: false }, runPods);
    expect([sizes(world), progress(world)]).toEqual([[0, 4], 'NewReplicaSetAvailable']);
  });
});

describe('revisions', () => {
  test('an old template gets its old set back, under a new number', () => {
    const world = running(1);
    for (const image of ['app:2', 'app:3', 'app:2', 'app:3', 'app:1', 'app:2']) change(world, image, runPods);
    expect([revisions(world), sizes(world)]).toEqual([
      [6, 7, 5],
      [0, 1, 0],
    ]);
    expect(all(world, 'ReplicaSet')[1].metadata.annotations[`${REVISION}-history`]).toBe('2,4');
    expect(web(world).metadata.annotations[REVISION]).toBe('7');
  });

  test('the lowest go beyond revisionHistoryLimit', () => {
    const world = running(1, { revisionHistoryLimit: 1 });
    for (const image of ['app:2', 'app:3']) {
      setImage(world, web(world), image);
      runPods(world);
    }
    expect(revisions(world)).toEqual([2, 3]);
  });

  test('templates that hash alike are told apart by the collision count', () => {
    const world = running(1, {}, { deployment: { templateHash: (_template, collisions = 0) => `hash${collisions}` } });
    change(world, 'app:2', runPods);
    expect(all(world, 'ReplicaSet').map((set) => set.metadata.name)).toEqual(['web-hash0', 'web-hash1']);
    expect(web(world).status.collisionCount).toBe(1);
  });

  test('a set that its cache has yet to show is no collision', () => {
    const world = running(1);
    setImage(world, web(world), 'app:2');
    settle(world, { hold: ['controller-manager ReplicaSet'], horizon: Infinity });
    runPods(world);
    expect([sizes(world), web(world).status.collisionCount]).toEqual([[0, 1], undefined]);
  });

  test('a Deployment made again adopts the sets that were orphaned', () => {
    const world = running(2);
    const pods = all(world, 'Pod');
    remove(world, web(world), { propagationPolicy: 'Orphan' });
    settle(world);
    create(world, deployment(2));
    settle(world);
    expect(all(world, 'Pod')).toEqual(pods);
    expect(one(world, 'ReplicaSet').metadata.ownerReferences).toMatchObject([{ uid: web(world).metadata.uid }]);
  });
});

test.each([
  [true, [0, 1]],
  [false, [2, 1]],
])(
  'a Recreate with two active sets that is scaled goes on only if they learn the size (%s)',
  (notesUnchangedSize, end) => {
    const world = running(2, rolling(1, 0), { deployment: { notesUnchangedSize } });
    setImage(world, web(world), 'app:2');
    settle(world);
    expect(sizes(world)).toEqual([2, 1]);
    edit(world, web(world), { spec: { replicas: 3, strategy: { type: 'Recreate', rollingUpdate: null } } });
    runPods(world);
    expect(sizes(world)).toEqual(end);
  },
);
