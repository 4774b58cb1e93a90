// A finding speaks of the user's cluster, and names what causes it.
import { describe, expect, it } from 'vitest';
import { kubeweave, ONE_CALM_RUN, scratch, web } from '../testing.ts';

const selector = { matchLabels: { app: 'web' } };
const budget = (minAvailable: string) => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: { name: 'web' },
  spec: { minAvailable, selector },
});

async function findingIn(objects: object[], property: string, ...flags: string[]) {
  const { file, out } = scratch();
  const common = ['--out', out, '--workers', '1', '--format', 'json', '--property', property, '--fail-fast'];
  const [violation] = (await kubeweave(['check', file('in.yaml', ...objects), ...common, ...flags])).json().violations;
  const replay = await kubeweave(['replay', violation.trace]);
  expect(replay.status).toBe(1);
  expect(replay.stdout).toContain(violation.message);
  expect(replay.stdout).toContain(`Change: ${violation.remedy}`);
  return { ...violation, story: replay.stdout };
}

describe("a headline gives the user's numbers", () => {
  it('and a small workload keeps them in its story', async () => {
    const { message, story } = await findingIn([web(3), budget('67%')], 'drain-completes', '--faults', 'drain');
    expect(message).toContain('(minAvailable 67%) needs 3 healthy pods and has 3, as a percentage rounds up');
    expect(story).toContain('Deployment web (3 replicas)');
  });

  it('although a large one is told in a smaller cluster', async () => {
    const { message, story } = await findingIn([web(12), budget('95%')], 'drain-completes', '--faults', 'drain');
    expect(message).toContain('needs 12 healthy pods and has 12');
    expect(story).toMatch(/In the smaller cluster: .* needs 2 healthy pods and has 2/);
  });
});

describe('shrinking keeps', () => {
  const term = { labelSelector: selector, topologyKey: 'topology.kubernetes.io/zone' };
  const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
  const nodes = ['a', 'a', 'a', 'b', 'b', 'c', 'c'].map((zone, index) => ({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: `n-${index}`, labels: { [term.topologyKey]: zone } },
  }));

  it('two zones for pods that keep to different ones', async () => {
    const { story } = await findingIn([web(3, { affinity }), ...nodes], 'rollout-completes', '--faults', 'rollout');
    expect(story).toContain('Deployment web (2 replicas) on 2 nodes');
  });

  it("the user's settle before a step", async () => {
    const steps = ['settle', 'label deploy/web a=b', 'settle', 'drain -l kubernetes.io/os=linux'].flatMap((line) => [
      '--do',
      line,
    ]);
    const { story } = await findingIn([web(1), budget('100%')], 'drain-completes', ...ONE_CALM_RUN, ...steps);
    expect(story).toMatch(/waits until the cluster is at rest\n.*runs "drain/);
    expect(story).not.toContain('label deploy');
  });
});

it('a full quota says which finished pods hold it', async () => {
  const quota = {
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: { name: 'all' },
    spec: { hard: { 'count/pods': '3' } },
  };
  const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: 'app:1' }] } };
  const job = { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'load' }, spec: { completions: 2, template } };
  const steps = ['--do', 'settle', '--do', 'scale deploy/web --replicas 2'];
  const { message, remedy } = await findingIn([quota, job, web(1)], 'replicas-converge', ...ONE_CALM_RUN, ...steps);
  expect(message).toContain('2 finished pods (2 Succeeded of Job load) still count against it');
  expect(remedy).toMatch(/Limit pods in place of count\/pods.*ttlSecondsAfterFinished in Job load/);
});

it('an eviction points at the pod that uses more than it asked for', async () => {
  const using = (name: string, memory: string, priorityClassName?: string) => {
    const workload = JSON.parse(JSON.stringify(web(1, { priorityClassName })).replaceAll('"web"', `"${name}"`));
    workload.spec.template.metadata.annotations = { 'kubeweave/usage': `memory=${memory}` };
    workload.spec.template.spec.containers[0].resources.requests.memory = '100Mi';
    return workload;
  };
  const high = { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata: { name: 'high' }, value: 9 };
  const victim = using('web', '300Mi');
  victim.metadata.annotations = { 'kubeweave/min-available': '1' };
  const node = {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: 'a' },
    status: { allocatable: { cpu: '4', memory: '2Gi', pods: '9' } },
  };
  const found = await findingIn([node, high, victim, using('hog', '1900Mi', 'high')], 'min-available', ...ONE_CALM_RUN);
  expect(found.message).toMatch(/evicted Pod web-.*, as Pod hog-\S+ uses 1900Mi of memory and requests 100Mi/);
  expect(found.field).toEqual({ object: 'Deployment/default/hog', path: 'spec.template.spec.containers[0].resources' });
});

it('a storm on a node that a nodeSelector names does not blame the scores', async () => {
  const pinned = web(1, {
    tolerations: [{ operator: 'Exists' }],
    nodeSelector: { 'kubernetes.io/hostname': 'node-1' },
  });
  const { message } = await findingIn([pinned], 'no-churn', '--faults', 'node-pressure');
  expect(message).toContain('its nodeSelector leaves the scheduler no node but node-1');
});
