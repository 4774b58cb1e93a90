import { describe, expect, it } from 'vitest';
import { addMachine, setPressure } from '../../environment/machines.ts';
import { MINUTE, SECOND } from '../../objects/time.ts';
import { all, boot, node, request, settle, wait, workload } from '../../testing.ts';
import { apply, HEAL, HOLD } from '../../transitions.ts';
import { creationTimes, images, nodes, only, patch, podChanges, remove, withImage } from '../job/testing.ts';
import { targetNode } from './pods.ts';

const agent = (spec = {}, pod = {}) => workload('DaemonSet', 'agent', spec, pod);
const placed = (world) => all(world, 'Pod').map(targetNode).sort();
const changes = (facts) => podChanges(facts, 'daemonset-controller', targetNode);
const revisions = (world) =>
  Object.fromEntries(
    all(world, 'ControllerRevision').map((r) => [r.data.spec.template.spec.containers[0].image, r.revision]),
  );

function started(daemonSet, cluster = nodes(3)) {
  const world = boot([...cluster, daemonSet]);
  settle(world, { horizon: MINUTE });
  return world;
}

function roll(world, change) {
  patch(world, 'DaemonSet', 'agent', change);
  return settle(world, { horizon: MINUTE });
}

describe('placement', () => {
  it('sends one pod to each node through the scheduler, with the daemon tolerations', () => {
    const world = started(agent({}, { hostNetwork: true }));
    expect(placed(world)).toEqual(['node-1', 'node-2', 'node-3']);
    const { spec } = only(world, 'Pod');
    expect(spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms).toEqual([
      { matchFields: [{ key: 'metadata.name', operator: 'In', values: [spec.nodeName] }] },
    ]);
    expect(spec.tolerations.map((each) => each.key.split('/')[1]).join(' ')).toBe(
      'not-ready unreachable disk-pressure memory-pressure pid-pressure unschedulable network-unavailable',
    );
    expect(spec.tolerations.some((each) => 'tolerationSeconds' in each)).toBe(false);
    expect(only(world, 'DaemonSet').status).toEqual({
      currentNumberScheduled: 3,
      desiredNumberScheduled: 3,
      numberAvailable: 3,
      numberMisscheduled: 0,
      numberReady: 3,
      observedGeneration: 1,
      updatedNumberScheduled: 3,
    });
  });

  it('follows nodes as they join and change labels', () => {
    const ssd = { labels: { disk: 'ssd' } };
    const world = started(agent({}, { nodeSelector: ssd.labels }), [node('a', ssd), node('b')]);
    expect(placed(world)).toEqual(['a']);
    addMachine(world, node('c', ssd) as any);
    patch(world, 'Node', 'b', { metadata: ssd });
    patch(world, 'Node', 'a', { metadata: { labels: { disk: null } } });
    settle(world, { horizon: MINUTE });
    expect(placed(world)).toEqual(['b', 'c']);
  });

  it('leaves a pod under a NoSchedule taint, and does not replace it', () => {
    const world = started(agent(), nodes(2));
    patch(world, 'Node', 'node-1', { spec: { taints: [{ key: 'k', effect: 'NoSchedule' }] } });
    settle(world);
    expect(only(world, 'DaemonSet').status.numberMisscheduled, 'no event wakes the DaemonSet').toBe(0);
    roll(world, { metadata: { labels: { touched: 'yes' } } });
    expect(only(world, 'DaemonSet').status).toMatchObject({ desiredNumberScheduled: 1, numberMisscheduled: 1 });
    remove(world, 'Pod', all(world, 'Pod').find((pod) => pod.spec.nodeName === 'node-1').metadata.name);
    settle(world, { horizon: MINUTE });
    expect(placed(world)).toEqual(['node-2']);
  });

  it('keeps the older of two pods on a node', () => {
    const world = started(agent(), nodes(1));
    const { apiVersion, kind, metadata, spec } = only(world, 'Pod');
    wait(world, 5 * SECOND);
    const twin = { apiVersion, kind, metadata: { name: 'a', namespace: 'default', labels: metadata.labels }, spec };
    request(world, { verb: 'create', kind, object: twin });
    expect(podChanges(settle(world, { horizon: MINUTE }), 'daemonset-controller')).toEqual(['-a']);
  });
});

describe('failed pods', () => {
  it('are replaced after 0, 1, 2, 4, 8 and 16 s, and only the latest is kept', () => {
    const world = boot([...nodes(1), agent()]);
    setPressure(world, 'node-1', 'disk');
    const facts = wait(world, 40 * SECOND);
    expect(creationTimes(world, facts, 'Pod')).toEqual([0, 0, 1, 3, 7, 15, 31]);
    expect(all(world, 'Pod').map((pod) => pod.status.phase)).toEqual(['Failed']);
  });

  it('let a run come to rest under pressure, and are made good when it ends', () => {
    const world = started(agent(), nodes(2));
    setPressure(world, 'node-1', 'disk');
    apply(world, HOLD);
    settle(world, { horizon: Infinity });
    expect(only(world, 'DaemonSet').status.numberReady).toBe(1);
    setPressure(world, 'node-1', 'off');
    apply(world, HEAL);
    settle(world, { horizon: Infinity });
    expect(only(world, 'DaemonSet').status.numberReady).toBe(2);
  });
});

describe('updates', () => {
  it('replace one node at a time, each after minReadySeconds', () => {
    const world = started(agent({ minReadySeconds: 10 }));
    const facts = roll(world, withImage('app:2'));
    expect(changes(facts)).toEqual(['-node-1', '+node-1', '-node-2', '+node-2', '-node-3', '+node-3']);
    const [first, second] = creationTimes(world, facts, 'Pod');
    expect(second - first).toBeGreaterThanOrEqual(10);
    expect(images(world)).toEqual(['app:2', 'app:2', 'app:2']);
  });

  it('round a percentage of maxUnavailable up', () => {
    const world = started(agent({ updateStrategy: { rollingUpdate: { maxUnavailable: '34%' } } }));
    expect(changes(roll(world, withImage('app:2'))).slice(0, 3)).toEqual(['-node-1', '-node-2', '+node-1']);
  });

  it('with surge, start the new pod before the old one goes', () => {
    const world = started(agent({ updateStrategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } }), nodes(2));
    expect(changes(roll(world, withImage('app:2')))).toEqual(['+node-1', '-node-1', '+node-2', '-node-2']);
  });

  it('with OnDelete, wait for the user', () => {
    const world = started(agent({ updateStrategy: { type: 'OnDelete' } }), nodes(2));
    expect(changes(roll(world, withImage('app:2')))).toEqual([]);
    remove(world, 'Pod', only(world, 'Pod').metadata.name);
    settle(world, { horizon: MINUTE });
    expect(images(world)).toEqual(['app:1', 'app:2']);
  });

  it("are undone by a revision's patch, which renumbers that revision", () => {
    const world = started(agent(), nodes(1));
    const { data } = only(world, 'ControllerRevision');
    roll(world, { spec: { template: { spec: { ...withImage('app:2').spec.template.spec, hostNetwork: true } } } });
    roll(world, data);
    expect(only(world, 'Pod').spec.hostNetwork).toBeUndefined();
    expect(revisions(world)).toEqual({ 'app:1': 3, 'app:2': 2 });
  });

  it('keep revisionHistoryLimit old revisions', () => {
    const world = started(agent({ revisionHistoryLimit: 1 }), nodes(1));
    for (const image of ['app:2', 'app:3', 'app:4']) roll(world, withImage(image));
    expect(revisions(world)).toEqual({ 'app:3': 3, 'app:4': 4 });
  });
});
