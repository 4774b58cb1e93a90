import { describe, expect, it } from 'vitest';
import { controlKubelet, powerOff, powerOn, shutDown } from '../environment/machines.ts';
import { podStatus } from '../kinds/columns/pod-status.ts';
import { hookLength } from '../objects/hooks.ts';
import { MINUTE, SECOND } from '../objects/time.ts';
import { boot, node, pod, request, settle, template, wait, workload } from '../testing.ts';
import { apply, enabled, HOLD } from '../transitions.ts';
import { serves } from './machine.ts';
import { condition, create, getNode, getPod, ofType, remove, running, states, timers, writes } from './testing.ts';

const container = (name, more = {}) => ({ name, image: 'app:1', ...more });
const sidecar = (name, more = {}) => container(name, { restartPolicy: 'Always', ...more });
const probe = (more = {}) => ({ exec: { command: ['check'] }, ...more });
const preStop = (seconds) => ({ lifecycle: { preStop: { exec: { command: ['sleep', String(seconds)] } } } });
const says = (facts) =>
  Object.fromEntries(Object.entries(facts).map(([key, value]) => [`kubeweave/${key}`, `${value}`]));
const podOf = (main = {}, facts = {}, spec = {}) =>
  pod('a', { nodeName: 'n1', containers: [container('main', main)], annotations: says(facts), ...spec });
const start = (...objects) => boot([node('n1'), ...objects]);
const statusOf = (world, name = 'main') => {
  const { initContainerStatuses = [], containerStatuses } = getPod(world, 'a').status;
  return [...initContainerStatuses, ...containerStatuses].find((each) => each.name === name);
};
const isServing = (world, name = 'a') => serves(world.machines.get('n1'), getPod(world, name));

/** What `describe` gives for each fact, with the second at which it came. */
function timeline(facts, describe) {
  const begun = ofType(facts, 'advanced')[0]?.from;
  let now = 0;
  return facts.flatMap((fact) => {
    if (fact.type === 'advanced') now = (fact.to - begun) / SECOND;
    const text = describe(fact);
    return text ? [`${now} ${text}`] : [];
  });
}
const exits = (facts) =>
  timeline(facts, (fact) => fact.type === 'container-exited' && `${fact.container} ${fact.exitCode}`);
const shown = (facts) =>
  timeline(facts, ({ type, change }) => {
    const next = type === 'write' && change.kind === 'Pod' && change.next;
    return next && `${podStatus(next)}${condition(next, 'Ready')?.status === 'True' ? ' ready' : ''}`;
  });

describe('starting', () => {
  it('goes through the init containers in order, and past a sidecar once it has started', () => {
    const initContainers = [
      container('first'),
      sidecar('proxy', { startupProbe: probe({ periodSeconds: 3 }) }),
      container('second'),
    ];
    const world = start(podOf({}, { 'run-seconds.first': 20, 'run-seconds.second': 20 }, { initContainers }));
    expect(shown(settle(world))).toEqual(['0 Init:0/3', '20 Init:1/3', '23 Init:2/3', '43 Running ready']);
  });

  it('takes one write and no timer with probes and init containers that change nothing', () => {
    const world = start(
      podOf({ readinessProbe: probe(), livenessProbe: probe() }, {}, { initContainers: [container('init')] }),
    );
    expect([writes(settle(world), 'Pod').length, timers(world), isServing(world)]).toEqual([1, [], true]);
  });

  it.each([
    [{ readinessProbe: probe({ initialDelaySeconds: 20 }) }, {}, 20],
    [{ readinessProbe: probe() }, { 'startup-seconds': 12 }, 20],
    [{ readinessProbe: probe({ successThreshold: 3, periodSeconds: 5 }) }, {}, 10],
    [{ startupProbe: probe({ periodSeconds: 5 }), readinessProbe: probe() }, { 'startup-seconds': 12 }, 15],
    [{ lifecycle: { postStart: { sleep: { seconds: 7 } } } }, {}, 7],
  ])('with %j and %j is ready after %i s, which settle waits for', (main, facts, seconds) => {
    expect(shown(settle(start(podOf(main, facts))))).toEqual(['0 Running', `${seconds} Running ready`]);
  });

  it.each([
    [{ ports: [{ name: 'http', containerPort: 80 }], readinessProbe: { httpGet: { port: 'http' } } }, {}],
    [{ livenessProbe: { httpGet: { port: 'http' } } }, {}],
    [{ securityContext: { runAsUser: 0, runAsNonRoot: false } }, { securityContext: { runAsNonRoot: true } }],
    [{ securityContext: { runAsUser: 1 } }, { securityContext: { runAsNonRoot: true, runAsUser: 0 } }],
  ])('with %j in a pod with %j gets ready', (main, spec) => {
    expect(shown(settle(start(podOf(main, {}, spec))))).toEqual(['0 Running ready']);
  });

  it('without a probe is ready before it serves', () => {
    const world = start(podOf({}, { 'startup-seconds': 30 }));
    wait(world, 29 * SECOND);
    expect([condition(getPod(world, 'a'), 'Ready').status, isServing(world)]).toEqual(['True', false]);
    expect(ofType(wait(world, SECOND), 'pod-serving')).toMatchObject([{ on: true }]);
  });

  it.each([
    ['livenessProbe', 60, []],
    ['livenessProbe', 61, ['60 main 143', '120 main 143', '193 main 143']],
    ['startupProbe', 61, ['60 main 143', '120 main 143', '193 main 143']],
  ])('under a %s that allows 60 s, and needing %i s, is killed at %j', (kind, seconds, expected) => {
    const world = start(podOf({ [kind]: probe({ initialDelaySeconds: 30 }) }, { 'startup-seconds': seconds }));
    expect(exits(wait(world, 200 * SECOND))).toEqual(expected);
  });

  it('that is always killed comes to rest in its back-off, although it has no readiness probe', () => {
    const world = start(podOf({ livenessProbe: probe() }, { 'startup-seconds': 100 }));
    apply(world, HOLD);
    settle(world, { horizon: Infinity, limit: 200 });
    expect(podStatus(getPod(world, 'a'))).toBe('CrashLoopBackOff');
  });

  it.each([
    ['Always', 'Init:CrashLoopBackOff', 'Pending'],
    ['Never', 'Init:Error', 'Failed'],
  ])('with a failing init container under %s shows %s', (restartPolicy, status, phase) => {
    const world = start(podOf({}, { 'run.init': 'fail' }, { initContainers: [container('init')], restartPolicy }));
    settle(world);
    expect([podStatus(getPod(world, 'a')), getPod(world, 'a').status.phase]).toEqual([status, phase]);
  });

  it('runs the init containers again after a reboot', () => {
    const world = start(podOf({}, { 'run-seconds.init': 20 }, { initContainers: [container('init')] }));
    settle(world);
    powerOff(world, 'n1');
    powerOn(world, 'n1');
    expect(shown(settle(world)).at(-1)).toBe('20 Running ready');
    expect([statusOf(world, 'init').restartCount, statusOf(world).restartCount]).toEqual([1, 1]);
  });

  it('with an image that cannot be pulled stays Pending, and fails when it is deleted', () => {
    const world = start(podOf({}, { run: 'pull-fails' }));
    expect([shown(settle(world)), timers(world)]).toEqual([['0 ImagePullBackOff'], []]);
    remove(world, 'a');
    expect(writes(settle(world), 'Pod')[0].change.next.status).toMatchObject({
      phase: 'Failed',
      containerStatuses: [{ state: { terminated: { exitCode: 137, reason: 'ContainerStatusUnknown' } } }],
    });
  });
});

describe('a ConfigMap that the input brings', () => {
  const conf = (data) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'conf', namespace: 'default' },
    data,
  });
  const mounts = { volumeMounts: [{ name: 'v', mountPath: '/v' }] };
  const volumes = [{ name: 'v', configMap: { name: 'conf' } }];
  const reads = (more) => ({
    env: [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'conf', key: 'a', ...more } } }],
  });

  it.each([
    [{ envFrom: [{ configMapRef: { name: 'conf' } }] }, {}, 'CreateContainerConfigError'],
    [mounts, { volumes }, 'ContainerCreating'],
    [{}, { volumes }, 'Running'],
    [reads({ optional: true }), {}, 'Running'],
    [{ envFrom: [{ configMapRef: { name: 'elsewhere' } }] }, {}, 'Running'],
  ])('and that is gone leaves %j with %j in %s until it is back', (main, spec, status) => {
    const world = start(conf({ a: '1' }));
    request(world, { verb: 'delete', kind: 'ConfigMap', key: 'default/conf' });
    create(world, podOf(main, {}, spec));
    settle(world);
    expect([podStatus(getPod(world, 'a')), timers(world)]).toEqual([status, []]);
    world.config.scenario.operations.push({ line: 'apply', verb: 'create', objects: [conf({ a: '1' })] });
    apply(world, { actor: 'user', verb: 'do', subject: 'apply' });
    settle(world);
    expect(states(world)).toEqual({ a: 'Running' });
  });

  it.each([
    [{ b: '1' }, "couldn't find key a in ConfigMap default/conf"],
    [undefined, undefined],
  ])('with the keys %j gives %s', (data, message) => {
    const world = start(conf(data), podOf(reads({})));
    settle(world);
    expect(statusOf(world).state.waiting?.message).toBe(message);
  });
});

describe('what a container needs', () => {
  const probed = { containers: [container('main', { readinessProbe: probe({ periodSeconds: 1 }) })] };
  const metadata = { name: 'db', namespace: 'default' };

  it('holds it back until a Service has an endpoint that serves', () => {
    const service = {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: { app: 'db' }, ports: [{ port: 1 }] },
    };
    const db = workload('Deployment', 'db', {}, { annotations: says({ 'startup-seconds': 40 }) });
    const world = start(service, db, podOf({}, { needs: 'svc/db' }, probed));
    wait(world, 39 * SECOND);
    expect([isServing(world), condition(getPod(world, 'a'), 'Ready').status]).toEqual([false, 'False']);
    wait(world, SECOND);
    expect([isServing(world), condition(getPod(world, 'a'), 'Ready').status]).toEqual([true, 'True']);
  });

  it('is found to hold by a kubelet that was away when it came to', () => {
    const spec = {
      template: template({ restartPolicy: 'Never', nodeName: 'n2', annotations: says({ 'run-seconds': 10 }) }),
    };
    const world = start(
      node('n2'),
      { apiVersion: 'batch/v1', kind: 'Job', metadata, spec },
      podOf({}, { needs: 'job/db' }),
    );
    wait(world, SECOND);
    controlKubelet(world, 'n1', 'stop');
    wait(world, 20 * SECOND);
    controlKubelet(world, 'n1', 'start');
    settle(world);
    expect(isServing(world)).toBe(true);
  });

  it('keeps an init container running until a Job is complete, and stays met when that is cleaned up', () => {
    const spec = {
      ttlSecondsAfterFinished: 0,
      template: template({ restartPolicy: 'Never', annotations: says({ 'run-seconds': 30 }) }),
    };
    const waits = podOf({}, { 'needs.wait': 'job/db' }, { initContainers: [container('wait')] });
    const world = start({ apiVersion: 'batch/v1', kind: 'Job', metadata, spec }, waits);
    wait(world, 29 * SECOND);
    expect(states(world).a).toBe('Pending');
    wait(world, MINUTE);
    create(world, { ...waits, metadata: { ...waits.metadata, name: 'b' } });
    settle(world);
    expect(states(world)).toEqual({ a: 'Running', b: 'Running' });
  });

  it.each([
    ['OrderedReady', [false]],
    ['Parallel', [true, true]],
  ])('of its peers under %s lets %j serve', (podManagementPolicy, serving) => {
    const options = { ...probed, annotations: says({ needs: 'peers=2' }) };
    const world = start(workload('StatefulSet', 'db', { replicas: 2, podManagementPolicy }, options));
    settle(world);
    expect(Object.keys(states(world)).map((name) => isServing(world, name))).toEqual(serving);
  });
});

describe('running', () => {
  const limited = (memory) => ({ resources: { limits: { memory } } });

  it.each([
    [{ usage: 'memory=300Mi' }, []],
    [{ usage: 'memory=301Mi' }, ['big']],
    [{ 'startup-usage': 'memory=1Gi' }, ['big']],
    [{ 'usage.main': 'memory=101Mi' }, ['main']],
  ])('with %j has %j OOMKilled', (facts, killed) => {
    const world = start(
      podOf({}, facts, { containers: [container('main', limited('100Mi')), container('big', limited('200Mi'))] }),
    );
    settle(world);
    const isKilled = (name) => statusOf(world, name).lastState?.terminated.reason === 'OOMKilled';
    expect(['main', 'big'].filter(isKilled)).toEqual(killed);
  });

  it('restarts only the container whose image was changed, after its hook', () => {
    const world = start(podOf({}, {}, { containers: [container('main', preStop(8)), container('other')] }));
    settle(world);
    const patch = { spec: { containers: [{ name: 'main', image: 'app:2' }] } };
    request(world, { verb: 'patch', kind: 'Pod', key: 'default/a', patchType: 'strategic', patch });
    expect(exits(settle(world))).toEqual(['8 main 143']);
    expect([statusOf(world), statusOf(world, 'other')]).toMatchObject([
      { image: 'app:2', restartCount: 1, ready: true },
      { restartCount: 0 },
    ]);
  });

  it.each([
    [{}, 'Failed', 0],
    [{ restartPolicy: 'OnFailure' }, 'Running', 1],
    [
      {
        restartPolicy: 'Never',
        restartPolicyRules: [{ action: 'Restart', exitCodes: { operator: 'In', values: [1] } }],
      },
      'Running',
      1,
    ],
    [
      {
        restartPolicy: 'Never',
        restartPolicyRules: [{ action: 'Restart', exitCodes: { operator: 'NotIn', values: [1] } }],
      },
      'Failed',
      0,
    ],
  ])("follows the container's own %j over the pod's Never", (main, phase, restarts) => {
    const world = boot([node('n1'), podOf(main, { run: 'fail' }, { restartPolicy: 'Never' })], { kubernetes: '1.35' });
    settle(world);
    expect([states(world).a, statusOf(world).restartCount]).toEqual([phase, restarts]);
  });

  it('is briefly unready after a restart of its kubelet, if it has a readiness probe', () => {
    const world = start(podOf({ readinessProbe: probe() }), pod('plain', { nodeName: 'n1' }));
    settle(world);
    controlKubelet(world, 'n1', 'restart');
    expect([shown(settle(world)), isServing(world)]).toEqual([['0 Running', '0.5 Running ready'], true]);
  });
});

describe('stopping', () => {
  function deleted(...parts) {
    const world = start(podOf(...parts));
    settle(world);
    remove(world, 'a');
    return world;
  }
  const grace = { terminationGracePeriodSeconds: 8 };

  it.each([
    [{}, { 'stop-seconds': 3, 'stop-code': 7 }, '3 main 7'],
    [{}, { 'stop-seconds': 'never' }, '8 main 137'],
    [preStop(5), {}, '5 main 0'],
    [preStop(5), { 'stop-seconds': 4 }, '8 main 137'],
    [preStop(60), { 'stop-seconds': 'never' }, '10 main 137'],
    [preStop(5), { 'run-seconds': 600 }, '5 main 143'],
  ])('with %j and %j under a grace period of 8 s gives "%s"', (main, facts, exit) => {
    expect(exits(settle(deleted(main, facts, grace)))).toEqual([exit]);
  });

  it('leaves the pod ready, serving and counted until it has exited', () => {
    const world = deleted({ resources: { requests: { cpu: '4' } }, ...preStop(15) });
    wait(world, 14 * SECOND);
    create(world, pod('b', { nodeName: 'n1', cpu: '1' }));
    wait(world, 1);
    expect([condition(getPod(world, 'a'), 'Ready').status, isServing(world), states(world).b]).toEqual([
      'True',
      true,
      'OutOfcpu',
    ]);
  });

  it('signals the sidecars after the app containers, last first', () => {
    const facts = { 'stop-seconds': 3, 'stop-seconds.first': 1, 'stop-seconds.second': 2 };
    const world = deleted({}, facts, { initContainers: [sidecar('first'), sidecar('second')] });
    expect(exits(settle(world))).toEqual(['3 main 0', '5 second 0', '6 first 0']);
  });

  it.each([
    [{}, 'True'],
    [{ readinessProbe: probe() }, 'False'],
  ])('of a container with %j, while a sidecar runs on, leaves Ready=%s', (main, ready) => {
    const world = deleted(main, { 'stop-seconds.proxy': 20 }, { initContainers: [sidecar('proxy')] });
    wait(world, 10 * SECOND);
    expect([condition(getPod(world, 'a'), 'Ready').status, isServing(world)]).toEqual([ready, false]);
  });

  it("of a sidecar holds up its finished pod's phase, but does not decide it", () => {
    const spec = { restartPolicy: 'Never', initContainers: [sidecar('proxy')], ...grace };
    const world = start(podOf({}, { 'run-seconds': 3, 'stop-seconds.proxy': 'never' }, spec));
    expect([exits(wait(world, 11 * SECOND)), states(world).a]).toEqual([['3 main 0', '11 proxy 137'], 'Succeeded']);
  });

  it('is cut short by a second delete', () => {
    const world = deleted({}, { 'stop-seconds': 'never' });
    wait(world, SECOND);
    remove(world, 'a', { gracePeriodSeconds: 5 });
    expect(exits(settle(world))).toEqual(['5 main 137']);
  });

  it.each([
    [{}, ['exit-0', 'exit-143', 'whole-grace']],
    [{ 'stop-code': 0 }, ['exit-0', 'whole-grace']],
    [{ 'run-seconds': 600, 'stop-seconds': 1 }, [undefined]],
  ])('with %j leaves the search the ways %j', (facts, ways) => {
    const world = deleted({}, facts);
    settle(world, { hold: ['kubelet/n1'] });
    expect(
      enabled(world)
        .filter(({ verb }) => verb === 'sync')
        .map(({ choice }) => choice),
    ).toEqual(ways);
  });

  it('at a shutdown takes the critical pods last, rejects new ones, and switches the machine off', () => {
    const deaf = { nodeName: 'n1', annotations: says({ 'stop-seconds': 'never' }) };
    const world = start(pod('a', deaf), pod('vip', { ...deaf, priorityClassName: 'system-node-critical' }));
    settle(world);
    shutDown(world, 'n1');
    wait(world, 25 * SECOND);
    create(world, pod('late', { nodeName: 'n1', tolerations: [{ operator: 'Exists' }] }));
    wait(world, 1);
    expect(states(world)).toEqual({ a: 'Terminated', vip: 'Running', late: 'NodeShutdown' });
    expect(condition(getNode(world, 'n1'), 'Ready')).toMatchObject({
      status: 'False',
      message: 'node is shutting down',
    });
    settle(world);
    expect([running(world, 'n1'), world.machines.get('n1').poweredOn]).toEqual([[], false]);
  });
});

it.each([
  [['/bin/sleep', '5'], 5],
  [['bash', '-ec', 'nginx -s quit && sleep 1m; sleep 0.5'], 60.5],
  [['sh', '-c', 'drain 2>&1; sleep 9'], 9],
  [['sh', '-c', 'while busy; do sleep 60; done'], undefined],
  [['sh', '-c', 'sleep 60 & drain'], undefined],
  [['sh', '-c', 'drain || sleep 60'], undefined],
  [['sh', '-c', 'sleep $WAIT'], undefined],
  [['drain', '-c', 'sleep 60'], undefined],
])('takes the hook %j to last %s s', (command, seconds) => {
  expect(hookLength({ exec: { command } })).toBe(seconds && seconds * SECOND);
});
