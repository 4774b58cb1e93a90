import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { assemble, createWorld } from '../model/assembly.ts';
import { node, settle } from '../model/testing.ts';
import { InputError } from './input-error.ts';
import { load, WEB } from './testing.ts';

const RUNS = Number(process.env.RUNS ?? 100);

const TEMPLATE = `{metadata: {labels: {app: a}, annotations: {kubeweave/usage: cpu=1}}, spec: {
  containers: [{name: a, image: a, ports: [{containerPort: 80}], resources: {limits: {memory: 1Gi}}}],
  nodeSelector: {disk: ssd}, priorityClassName: high, tolerations: [{operator: Exists}],
  volumes: [{name: v, persistentVolumeClaim: {claimName: c}}],
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: rack, whenUnsatisfiable: DoNotSchedule}],
  affinity: {
    podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: a}}]},
    nodeAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: Exists}]}}],
      requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: NotIn, values: [b]}]}]}}}}}`;
const SAMPLES = [
  parse(WEB),
  node('a', { taints: [{ key: 'a', effect: 'NoSchedule' }] as any }),
  ...parse(`[
  {apiVersion: extensions/v1beta1, kind: DaemonSet, metadata: {name: a}, spec: {template: ${TEMPLATE}}},
  {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, spec: {selector: {matchLabels: {app: a}}, template: ${TEMPLATE},
    volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}]}},
  {apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: {schedule: '@daily', jobTemplate: {spec: {
    podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]},
    template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}}},
  {apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Pod,
    metadata: {name: a, uid: u, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r}]},
    spec: {nodeName: w, containers: [{name: a, image: a}]},
    status: {phase: Running, startTime: '2020-01-01T00:00:00Z', conditions: [{type: Ready, status: 'True'}],
      containerStatuses: [{name: a, ready: true, restartCount: 0, state: {running: {}}}]}}]},
  {apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {minAvailable: 50%, selector: {}}},
  {apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: YQ==}},
  {apiVersion: kubeweave/v1, kind: Scenario, spec: {nodes: 2, set: {controllers: '*'}, steps: [{do: drain node-1}]}}]`),
];

/** What loads must also start. */
function readsOrRefuses(input) {
  let loaded;
  try {
    loaded = load(input);
  } catch (error) {
    if (error instanceof InputError) return;
    throw error;
  }
  expect(JSON.parse(JSON.stringify(loaded.scenario))).toStrictEqual(loaded.scenario);
  settle(createWorld(assemble(loaded.scenario)));
}

const pathsIn = (value, path: string[] = []): string[][] =>
  typeof value === 'object' && value
    ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
    : [];

it.each(SAMPLES)('gives frozen JSON for a $kind', (sample) => {
  const { scenario } = load([sample]);
  const parts = pathsIn(scenario).map((path) => path.reduce((value, key) => value[key], scenario));
  expect(parts.every((part) => part !== undefined && Object.isFrozen(part))).toBe(true);
});

it('reads or refuses a manifest with any field damaged', () => {
  const odd = [
    undefined,
    null,
    '',
    'x',
    'constructor',
    '1e999',
    0,
    -1,
    1.5,
    2 ** 40,
    true,
    [],
    [null],
    [[]],
    {},
    { toString: 1 },
  ];
  const damage = fc.tuple(fc.constantFrom(...SAMPLES), fc.noBias(fc.nat()), fc.constantFrom(...odd));
  const property = fc.property(damage, ([sample, at, value]) => {
    const copy = JSON.parse(JSON.stringify(sample));
    const paths = pathsIn(copy);
    const path = paths[at % paths.length]!;
    path.slice(0, -1).reduce((inner, key) => inner[key], copy)[path.at(-1)!] = value;
    readsOrRefuses([{ objects: [copy] }]);
  });
  fc.assert(property, { seed: 1, numRuns: 2 * RUNS });
});

it('reads or refuses damaged text', () => {
  const texts = SAMPLES.flatMap((sample) => [stringify(sample), JSON.stringify(sample)]);
  const pieces = [
    ...'\n\t "\'[]{}:,#&*!|>-?%\\',
    '',
    '\n---\n',
    '<<: ',
    '&a ',
    '*a ',
    '? ',
    '{{ a }}',
    '\x02',
    '\x18',
    '\x1f',
  ];
  const cut = fc.tuple(fc.noBias(fc.nat()), fc.nat(3), fc.constantFrom(...pieces));
  const property = fc.property(
    fc.constantFrom(...texts),
    fc.array(cut, { minLength: 1, maxLength: 3 }),
    (text, cuts) => {
      const damage = (all, [at, length, piece]) =>
        all.slice(0, at % all.length) + piece + all.slice((at % all.length) + length);
      readsOrRefuses(cuts.reduce(damage, text));
    },
  );
  fc.assert(property, { seed: 1, numRuns: RUNS });
});
