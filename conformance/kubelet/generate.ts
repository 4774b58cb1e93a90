// Random pods, limits, pressures and deletions on one node, for real kubelets and the model alike.
import fc from 'fast-check';
import { stringify } from 'yaml';

const maybe = <T>(arbitrary: fc.Arbitrary<T>, odds = 3): fc.Arbitrary<T | undefined> =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: odds - 1 }, arbitrary);

/** Times lie well apart, so that the comparison's tolerance can tell them from each other. */
const podArbitrary = fc.record({
  restartPolicy: fc.constantFrom('Always', 'Always', 'OnFailure', 'Never'),
  run: maybe(fc.constantFrom('succeed', 'fail', 'never-ready')),
  priority: maybe(fc.constantFrom('high', 'high', 'system-node-critical')),
  cpu: fc.constantFrom('100m', '500m', '1'),
  request: fc.integer({ min: 1, max: 3 }),
  use: fc.integer({ min: 1, max: 9 }),
  isLimited: maybe(fc.constant(true), 5),
  grace: fc.constantFrom(10, 20),
  preStop: maybe(fc.constantFrom(8, 40)),
  stop: maybe(fc.constantFrom('8', 'never')),
  stopCode: fc.constantFrom('0', '143', '1'),
  readyAfter: maybe(fc.constant(4), 6),
  beside: maybe(fc.constantFrom('init', 'sidecar')),
});
type PodPlan = typeof podArbitrary extends fc.Arbitrary<infer T> ? T : never;

const scenarioArbitrary = fc.record({
  pods: fc.array(podArbitrary, { minLength: 2, maxLength: 4 }),
  trouble: fc.constantFrom('memory', 'disk', 'memory', 'delete', 'delete', 'reboot', 'restart', 'critical'),
});

/** With `isUnique`, no two pods request the same, so the choice of a critical pod's victims has no ties. */
function podOf(plan: PodPlan, index: number, isUnique: boolean): object {
  // No two pods are equally far over their requests, so the order of eviction has no ties.
  const used = `${plan.use * 10 + index}Mi`;
  const requested = `${plan.request * 20 + (isUnique ? index : 0)}Mi`;
  const annotations = {
    'kubeweave/run': plan.run,
    'kubeweave/run-seconds': plan.run === 'succeed' || plan.run === 'fail' ? '600' : undefined,
    'kubeweave/usage': `memory=${used},ephemeral-storage=${used}`,
    'kubeweave/stop-seconds': plan.stop,
    'kubeweave/stop-code': plan.stopCode,
    'kubeweave/run-seconds.first': plan.beside === 'init' ? '2' : undefined,
  };
  const main = {
    name: 'main',
    image: 'example.com/app:1',
    resources: {
      requests: { cpu: plan.cpu, memory: requested, 'ephemeral-storage': requested },
      // A container that is OOMKilled again and again has no steady place in the order of eviction.
      limits:
        plan.isLimited && plan.restartPolicy === 'Never' && plan.beside !== 'sidecar'
          ? { memory: requested }
          : undefined,
    },
    lifecycle: plan.preStop && { preStop: { exec: { command: ['sleep', String(plan.preStop)] } } },
    readinessProbe: (plan.readyAfter ?? (plan.run === 'never-ready' || undefined)) && {
      exec: { command: ['check'] },
      initialDelaySeconds: plan.readyAfter,
      periodSeconds: 2,
    },
  };
  const first = { name: 'first', image: main.image, restartPolicy: plan.beside === 'sidecar' ? 'Always' : undefined };
  const spec = {
    nodeName: 'node-1',
    restartPolicy: plan.restartPolicy,
    priorityClassName: plan.priority,
    terminationGracePeriodSeconds: plan.grace,
    initContainers: plan.beside && [first],
    containers: [main],
  };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name: `pod-${index}`, annotations }, spec };
}

const CRITICAL_POD = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'critical' },
  spec: {
    nodeName: 'node-1',
    priorityClassName: 'system-node-critical',
    containers: [{ name: 'main', image: 'example.com/app:1', resources: { requests: { cpu: '3450m' } } }],
  },
};

const lines = (...texts: string[]): object[] => texts.map((line) => ({ do: line }));

const STEPS = {
  memory: lines('pressure node-1 memory', 'wait 50s'),
  disk: lines('pressure node-1 disk', 'wait 50s'),
  delete: lines('delete pod --all', 'wait 35s'),
  reboot: lines('poweroff node-1', 'wait 2s', 'poweron node-1', 'wait 35s'),
  restart: lines('restart-kubelet node-1', 'wait 30s'),
  critical: [{ then: CRITICAL_POD }, ...lines('wait 50s')],
};

/** As YAML: a Scenario and its manifests. */
export function generatedKubeletScenario(seed: number): string {
  const documents = fc.sample(scenarioArbitrary, { seed, numRuns: 1, unbiased: true }).flatMap(({ pods, trouble }) => [
    { apiVersion: 'kubeweave/v1', kind: 'Scenario', spec: { steps: [...lines('wait 20s'), ...STEPS[trouble]] } },
    {
      apiVersion: 'v1',
      kind: 'Node',
      metadata: { name: 'node-1' },
      status: { allocatable: { cpu: '4', memory: '4Gi', 'ephemeral-storage': '1Gi', pods: '110' } },
    },
    { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata: { name: 'high' }, value: 1000 },
    ...pods.map((plan, index) => podOf(plan, index, trouble === 'critical')),
  ]);
  return documents.map((document) => stringify(document)).join('---\n');
}
