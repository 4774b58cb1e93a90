import { describe, expect, it } from 'vitest';
import { restartProcess } from '../client/process.ts';
import { addMachine, powerOff, powerOn } from '../environment/machines.ts';
import { MINUTE, SECOND } from '../objects/time.ts';
import { all, boot, node, pod, settle, template, wait } from '../testing.ts';
import { apply, HOLD } from '../transitions.ts';
import {
  condition,
  create,
  getNode,
  getPod,
  ofType,
  patchNode,
  remove,
  running,
  runs,
  states,
  taints,
  tasks,
  timers,
  writes,
} from './testing.ts';

const here = (name, options = {}) => pod(name, { nodeName: 'n1', ...options });
const bareNode = (status?) => ({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'n1' }, status });
const KUBELET = 'kubelet/n1';

function settled(objects, more = {}) {
  const world = boot([node('n1', { cpu: '2' }), ...objects], more);
  settle(world);
  return world;
}

function dumped(name, options = {}, metadata = {}) {
  const { metadata: given, ...rest } = here(name, options);
  const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
  return { ...rest, metadata: { ...given, uid: `uid-${name}`, ...metadata }, status };
}

describe('registration', () => {
  it('takes no step and leaves no timer at boot', () => {
    const world = boot([node('n1'), { ...bareNode(), metadata: { name: 'n2' }, spec: { unschedulable: true } }]);
    expect([tasks(world), timers(world)]).toEqual([[], []]);
    expect(taints(world, 'n2')).toEqual(['unschedulable:NoSchedule']);
  });

  it('takes the reservations and the eviction threshold off capacity', () => {
    const capacity = { cpu: '4', memory: '8Gi', 'ephemeral-storage': '100Gi' };
    const settings = { 'kube-reserved': 'cpu=500m,memory=512Mi,ephemeral-storage=1Gi', 'system-reserved': 'cpu=5' };
    const { status } = getNode(boot([bareNode({ capacity })], { settings }), 'n1');
    expect(status.allocatable).toEqual({ cpu: '0', memory: '7580Mi', 'ephemeral-storage': '89Gi', pods: '110' });
  });

  it('gives each node an address and a description, unless it has them', () => {
    const addresses = [{ type: 'InternalIP', address: '192.0.2.7' }];
    const world = boot([bareNode({ addresses }), node('n2'), here('a')], { kubernetes: '1.31' });
    settle(world);
    expect(getNode(world, 'n2').status).toMatchObject({
      addresses: [{ type: 'InternalIP' }, { type: 'Hostname', address: 'n2' }],
      nodeInfo: { kubeletVersion: 'v1.31.0', operatingSystem: 'linux', architecture: 'amd64' },
    });
    expect(getPod(world, 'a').status).toMatchObject({ hostIP: '192.0.2.7', podIPs: [{ ip: '10.128.0.2' }] });
  });

  it('keeps a stated allocatable', () => {
    const world = boot([bareNode({ allocatable: { cpu: '1' } })], { settings: { 'kube-reserved': 'cpu=500m' } });
    expect(getNode(world, 'n1').status.allocatable.cpu).toBe('1');
  });

  it('registers a new machine, which then takes pods', () => {
    const world = boot([pod('a')]);
    addMachine(world, bareNode() as any);
    wait(world, 15 * SECOND);
    expect(getNode(world, 'n1').metadata.labels).toMatchObject({
      'kubernetes.io/hostname': 'n1',
      'kubernetes.io/os': 'linux',
    });
    expect(states(world)).toEqual({ a: 'Running' });
  });

  it.each(['False', 'Unknown'])('leaves a node that says Ready=%s so', (status) => {
    const world = boot([bareNode({ conditions: [{ type: 'Ready', status }] }), here('a')]);
    wait(world, 2 * MINUTE);
    expect([condition(getNode(world, 'n1'), 'Ready').status, states(world)]).toEqual([status, { a: 'Pending' }]);
  });
});

describe('admission', () => {
  const port = { containers: [{ name: 'main', image: 'app:1', ports: [{ containerPort: 80, hostPort: 80 }] }] };
  const asks = (name) => ({ containers: [{ name: 'main', image: 'app:1', resources: { limits: { [name]: '1' } } }] });

  it.each([
    ['OutOfcpu', { cpu: '2' }, { cpu: '1' }],
    ['OutOfmemory', {}, { memory: '17Gi' }],
    ['NodeAffinity', {}, { nodeSelector: { disk: 'ssd' } }],
    ['NodePorts', port, port],
    ['PodOSNotSupported', {}, { os: { name: 'windows' } }],
    ['SysctlForbidden', {}, { securityContext: { sysctls: [{ name: 'net/core/somaxconn', value: '1' }] } }],
    ['Running', {}, { securityContext: { sysctls: [{ name: 'net/ipv4/tcp_syncookies', value: '1' }] } }],
    ['Running', {}, asks('example.com/unlisted')],
  ])('gives %s', (reason, first, second) => {
    expect(states(settled([here('a', first), here('b', second)]))).toEqual({ a: 'Running', b: reason });
  });

  it.each([
    [{ cpu: '1500m' }, { cpu: '1' }, 'cpu, requested: 1000, used: 1500, capacity: 2000'],
    [{ memory: '512Mi' }, { memory: '17Gi' }, 'memory, requested: 18253611008, used: 536870912'],
  ])('words a shortage as upstream does', (first, second, text) => {
    expect(all(settled([here('a', first), here('b', second)]), 'Pod')[1].status.message).toContain(text);
  });

  it.each([
    ['NoExecute', '1.34', 'TaintToleration'],
    ['NoSchedule', '1.34', 'Running'],
    ['NoExecute', '1.20', 'Running'],
  ])('meets a %s taint in %s with %s', (effect, kubernetes, state) => {
    const world = boot([node('n1', { taints: [{ key: 'k', effect }] as any }), here('a')], { kubernetes });
    settle(world, { hold: ['taint-eviction-controller'] });
    expect(states(world)).toEqual({ a: state });
  });

  it('kills the closest fit of the lowest class for a critical pod', () => {
    const critical = here('vip', { cpu: '500m', priorityClassName: 'system-node-critical' });
    const world = settled([here('idle'), here('big', { cpu: '1500m' }), here('small', { cpu: '500m' })]);
    create(world, critical);
    settle(world);
    expect(states(world)).toEqual({ idle: 'Running', big: 'Running', small: 'Preempting', vip: 'Running' });
  });

  it('allows the unsafe sysctls of its flag, and those of a pod that a dump shows running', () => {
    const sets = (name) => ({ securityContext: { sysctls: [{ name, value: '1' }] } });
    const pods = [
      dumped('old', sets('kernel.msgmax')),
      here('a', sets('kernel.msgmax')),
      here('b', sets('net.core.x')),
    ];
    const world = settled([...pods, here('c', sets('kernel.sem'))], {
      settings: { 'allowed-unsafe-sysctls': 'net.*' },
    });
    expect(states(world)).toEqual({ old: 'Running', a: 'Running', b: 'Running', c: 'SysctlForbidden' });
  });

  it('gives the victim of a critical pod its grace period, and starts no other pod meanwhile', () => {
    const annotations = { 'kubeweave/stop-seconds': '6', 'kubeweave/stop-code': '0' };
    const world = settled([here('big', { cpu: '2', annotations })]);
    create(world, here('vip', { cpu: '1', priorityClassName: 'system-node-critical' }));
    create(world, here('other'));
    wait(world, 5 * SECOND);
    expect(states(world)).toEqual({ big: 'Running', vip: 'Pending', other: 'Pending' });
    wait(world, SECOND);
    expect(states(world)).toEqual({ big: 'Succeeded', vip: 'Running', other: 'Running' });
  });

  it('counts a Terminating pod until its containers have stopped', () => {
    const world = settled([here('a', { cpu: '2' })]);
    remove(world, 'a');
    create(world, here('b', { cpu: '2' }));
    settle(world);
    create(world, here('c', { cpu: '2' }));
    settle(world);
    expect(states(world)).toEqual({ b: 'OutOfcpu', c: 'Running' });
  });

  it('does not count a finished pod after a restart, and writes nothing', () => {
    const world = settled([here('done', { cpu: '2', restartPolicy: 'Never', ...runs('succeed') })]);
    create(world, here('b', { cpu: '2' }));
    settle(world);
    restartProcess(world, KUBELET);
    expect(tasks(world)).toEqual([]);
    expect(states(world)).toEqual({ done: 'Succeeded', b: 'Running' });
  });

  it('rejects a running pod after a restart if the node no longer matches', () => {
    const world = settled([here('a', { nodeSelector: { 'kubernetes.io/os': 'linux' } })]);
    patchNode(world, 'n1', { metadata: { labels: { 'kubernetes.io/os': null } } });
    settle(world);
    expect(states(world)).toEqual({ a: 'Running' });
    restartProcess(world, KUBELET);
    settle(world);
    expect([states(world), running(world, 'n1')]).toEqual([{ a: 'NodeAffinity' }, []]);
  });
});

describe('a pod', () => {
  it('becomes Running and Ready in one write, with an address of its own', () => {
    const world = boot([node('n1'), here('a'), here('b')]);
    expect(writes(settle(world), 'Pod')).toHaveLength(2);
    expect(all(world, 'Pod').map(({ status }) => status.podIP)).toEqual(['10.128.0.2', '10.128.0.3']);
    expect([condition(getPod(world, 'a'), 'Ready').status, timers(world)]).toEqual(['True', []]);
  });

  it('from a dump runs on without a step, even on an overfull node', () => {
    const world = boot([node('n1', { cpu: '1' }), dumped('a', { cpu: '1' }), dumped('b', { cpu: '1' })]);
    expect([tasks(world), running(world, 'n1')]).toEqual([[], ['a', 'b']]);
  });

  it.each([
    ['1.34', 'Always', 'Succeeded'],
    ['1.34', 'Never', 'Succeeded'],
    ['1.25', 'Always', 'Running'],
  ])('deleted in %s with restartPolicy %s is %s before the final delete', (kubernetes, restartPolicy, phase) => {
    const world = settled([here('a', { restartPolicy })], { kubernetes });
    const { uid } = getPod(world, 'a').metadata;
    remove(world, 'a');
    const sent = ofType(settle(world), 'request').map(({ request }) => request.object?.status.phase ?? request.options);
    expect(sent).toEqual([phase, { gracePeriodSeconds: 0, preconditions: { uid } }]);
    expect([states(world), running(world, 'n1')]).toEqual([{}, []]);
  });

  it('that is replaced during a watch gap is killed, and its successor started', () => {
    const world = settled([here('a', { cpu: '2' })], { faults: ['watch-break'] });
    expect(apply(world, { actor: KUBELET, verb: 'watch-break', kind: 'Pod', choice: 'lost' })).toBeDefined();
    remove(world, 'a', { gracePeriodSeconds: 0 });
    create(world, here('a', { cpu: '2' }));
    const facts = settle(world);
    expect(ofType(facts, 'pod-stopped').map(({ cause }) => cause)).toEqual(['removed']);
    expect([states(world), running(world, 'n1')]).toEqual([{ a: 'Running' }, ['a']]);
  });

  it.each(['request-fails', 'reply-lost'])('gets its status after %s', (fault) => {
    const world = boot([node('n1'), here('a')], { faults: [fault] });
    settle(world, { hold: [KUBELET] });
    apply(world, { actor: KUBELET, verb: 'sync', subject: 'default/a' });
    expect(apply(world, { actor: KUBELET, verb: fault, subject: 'default/a' })).toBeDefined();
    settle(world);
    expect(states(world)).toEqual({ a: 'Running' });
  });

  it('that mirrors a static pod comes back, while the containers run on', () => {
    const annotations = { 'kubernetes.io/config.mirror': 'hash' };
    const world = boot([node('n1'), dumped('etcd', {}, { annotations })]);
    remove(world, 'etcd');
    expect(ofType(settle(world), 'pod-stopped')).toEqual([]);
    expect(states(world)).toEqual({ etcd: 'Running' });
    expect(getPod(world, 'etcd').metadata.uid).not.toBe('uid-etcd');
  });

  it('fails at its activeDeadlineSeconds', () => {
    const world = settled([here('a', { activeDeadlineSeconds: 60 })]);
    wait(world, 59 * SECOND);
    expect(states(world)).toEqual({ a: 'Running' });
    wait(world, SECOND);
    expect(states(world)).toEqual({ a: 'DeadlineExceeded' });
  });
});

describe('containers', () => {
  const restarts = (world) => getPod(world, 'a').status.containerStatuses[0].restartCount;

  it.each([
    ['succeed', 'Never', 'Succeeded'],
    ['succeed', 'OnFailure', 'Succeeded'],
    ['succeed', 'Always', 'Running'],
    ['fail', 'Never', 'Failed'],
    ['crash', 'OnFailure', 'Running'],
    ['never-ready', 'Always', 'Running'],
  ])('that %s under restartPolicy %s leave the pod %s and unready', (run, restartPolicy, phase) => {
    const world = settled([here('a', { restartPolicy, ...runs(run) })]);
    expect([states(world).a, condition(getPod(world, 'a'), 'Ready').status]).toEqual([phase, 'False']);
  });

  it('end after run-seconds, which a kubelet restart does not reset', () => {
    const world = settled([here('a', { restartPolicy: 'Never', ...runs('succeed', 60) })]);
    wait(world, 59 * SECOND);
    restartProcess(world, KUBELET);
    expect(states(world).a).toBe('Running');
    wait(world, SECOND);
    expect(states(world).a).toBe('Succeeded');
  });

  it('restart at once, then at the first sync after a back-off that doubles from 10 s to 5 minutes', () => {
    const world = settled([here('a', runs('crash'))]);
    expect([restarts(world), getPod(world, 'a').status.containerStatuses[0].state]).toEqual([
      1,
      { waiting: { reason: 'CrashLoopBackOff', message: expect.stringMatching(/^back-off 10s restarting failed/) } },
    ]);
    const gaps = ofType(wait(world, 975 * SECOND), 'advanced').map(({ from, to }) => (to - from) / SECOND);
    expect([gaps, restarts(world)]).toEqual([[13, 26, 52, 91, 169, 312, 312], 8]);
  });

  it.each([
    [0, 'False'],
    [600, 'True'],
  ])('that crash every %i s come to rest in the ending with Ready=%s', (seconds, ready) => {
    const world = settled([here('a', runs('crash', seconds))]);
    apply(world, HOLD);
    settle(world, { horizon: Infinity, limit: 200 });
    expect(condition(getPod(world, 'a'), 'Ready').status).toBe(ready);
  });

  it("reach their Job's backoffLimit in the ending", () => {
    const spec = { backoffLimit: 12, template: template({ restartPolicy: 'OnFailure', ...runs('fail') }) };
    const world = settled([
      { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'j', namespace: 'default' }, spec },
    ]);
    apply(world, HOLD);
    settle(world, { horizon: Infinity });
    expect(condition(all(world, 'Job')[0], 'Failed').reason).toBe('BackoffLimitExceeded');
  });

  it('are gone after a power cut, and restart by policy', () => {
    const world = settled([here('a'), here('once', { restartPolicy: 'Never' })]);
    powerOff(world, 'n1');
    expect(running(world, 'n1')).toEqual([]);
    powerOn(world, 'n1');
    settle(world);
    expect([states(world), restarts(world)]).toEqual([{ a: 'Running', once: 'Failed' }, 1]);
  });
});
