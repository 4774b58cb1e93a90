// Generated scenarios: a few nodes, workloads of every kind, and kubectl lines. None needs a timer of over 10 s.
import * as fc from 'fast-check';
import type { Arbitrary } from 'fast-check';
import { stringify } from 'yaml';
import { InputError } from '../../manifests/input-error.ts';
import { loadScenario } from '../../manifests/load.ts';
import { DEFAULT_RELEASE } from '../../model/releases/index.ts';
import { Annotation } from '../../model/objects/annotations.ts';
import { node, one, sometimes, template } from './generate-pods.ts';

const KINDS = [
  ...['Deployment', 'Deployment', 'Deployment', 'StatefulSet', 'StatefulSet', 'DaemonSet', 'DaemonSet'],
  ...['Job', 'Job', 'ReplicaSet', 'ReplicationController', 'CronJob', 'Pod'],
];
const APPS = ['web', 'api', 'db'];
const API_VERSIONS: Readonly<Record<string, string>> = {
  Pod: 'v1',
  ReplicationController: 'v1',
  Job: 'batch/v1',
  CronJob: 'batch/v1',
  PodDisruptionBudget: 'policy/v1',
};

type Workload = Readonly<{ kind: string; app: string; apps: readonly string[]; minor: number }>;

const manifest = (kind: string, name: string, spec: object, metadata = {}): object => ({
  apiVersion: API_VERSIONS[kind] ?? 'apps/v1',
  kind,
  metadata: { name, ...metadata },
  spec,
});

const rolling = (rollingUpdate: object): object => ({ type: 'RollingUpdate', rollingUpdate });
const bounds = (...pairs: (readonly [number | string, number | string])[]): Arbitrary<object> =>
  one(...pairs).map(([maxSurge, maxUnavailable]) => rolling({ maxSurge, maxUnavailable }));

function specOf({ kind, app, apps, minor }: Workload): Arbitrary<object> {
  const shared = { app, apps, hasSidecars: minor >= 29 };
  const pods = template({ ...shared, run: sometimes(10, one('never-ready')) });
  const replicas = fc.integer({ min: 1, max: 5 });
  const owning = { selector: fc.constant({ matchLabels: { app } }), template: pods };
  const revisionHistoryLimit = sometimes(4, one(0, 1));
  const job = fc.record({
    completions: one(1, 2, 3),
    parallelism: one(1, 2, 3),
    backoffLimit: one(0),
    completionMode: one(undefined, 'Indexed'),
    template: template({ ...shared, run: one(undefined, 'forever', 'forever', 'fail'), restartPolicy: 'Never' }),
  });
  switch (kind) {
    case 'Deployment': {
      const rolls = bounds([1, 0], [0, 1], ['30%', '30%'], ['50%', 0], [0, '10%'], [2, 2]);
      const strategy = fc.oneof(one(undefined, undefined, { type: 'Recreate' }), rolls);
      return fc.record({ replicas, strategy, revisionHistoryLimit, ...owning });
    }
    case 'StatefulSet':
      return fc.record({
        replicas,
        revisionHistoryLimit,
        serviceName: one(app),
        podManagementPolicy: one('OrderedReady', 'Parallel'),
        updateStrategy: one<object | undefined>(undefined, undefined, { type: 'OnDelete' }, rolling({ partition: 1 })),
        ...owning,
      });
    case 'DaemonSet': {
      const rolls = minor >= 22 ? bounds([1, 0], [0, 2], ['50%', 0]) : one(rolling({ maxUnavailable: 2 }));
      const updateStrategy = fc.oneof(one(undefined, undefined, { type: 'OnDelete' }), rolls);
      return fc.record({ updateStrategy, revisionHistoryLimit, ...owning });
    }
    case 'ReplicaSet':
      return fc.record({ replicas, ...owning });
    case 'ReplicationController':
      return fc.record({ replicas, template: pods });
    case 'Job':
      return job;
    case 'CronJob':
      // Suspended, so that only a line starts a Job and the hour does not matter.
      return job.map((spec) => ({ schedule: '0 0 1 1 *', suspend: true, jobTemplate: { spec } }));
    default:
      return pods;
  }
}

function objectsOf(workload: Workload): Arbitrary<object[]> {
  const { kind, app } = workload;
  const limit = one<object>({ minAvailable: 1 }, { minAvailable: '50%' }, { maxUnavailable: 1 }, { maxUnavailable: 0 });
  return fc.tuple(specOf(workload), sometimes(4, limit)).map(([spec, budget]) => {
    const pod = spec as { metadata: object; spec: object };
    return [
      kind === 'Pod' ? manifest(kind, app, pod.spec, pod.metadata) : manifest(kind, app, spec),
      ...(budget ? [manifest('PodDisruptionBudget', app, { ...budget, selector: { matchLabels: { app } } })] : []),
    ];
  });
}

/** Each choice is one line, or a few that belong together. */
function linesFor({ kind, app }: Workload): Arbitrary<string[]> {
  const it = `${kind.toLowerCase()}/${app}`;
  const patch = (body: object): string => `patch ${it} -p '${JSON.stringify(body)}'`;
  const image = `set image ${it} main=app:2`;
  const undo = `rollout undo ${it}`;
  const stuck = patch({ spec: { template: { metadata: { annotations: { [Annotation.run]: 'never-ready' } } } } });
  const scale = (replicas: number): string => `scale ${it} --replicas=${replicas}`;
  const removals = ['background', 'foreground', 'orphan'].map((how) => [`delete ${it} --cascade=${how}`]);
  const lost = [[`delete pod ${app}-*`], [`delete pods -l app=${app}`]];
  const scales = [0, 1, 2, 4, 6].map((replicas) => [scale(replicas)]);
  const relabel = [`label pod ${app}-* app=stray --overwrite`];
  const rolls = [[image], [image], [image, undo], [stuck], [stuck, undo], [stuck, image], [`rollout restart ${it}`]];
  const grown = [`set resources ${it} -c main --requests=cpu=1 --limits=cpu=1`];
  const paused = [`rollout pause ${it}`, image, `rollout resume ${it}`];
  const suspended = [patch({ spec: { suspend: true } }), patch({ spec: { suspend: false } })];
  const trigger = `create job ${app}-now --from=cronjob/${app}`;
  const choices: Readonly<Record<string, string[][]>> = {
    Deployment: [...rolls, ...rolls, ...scales, ...lost, ...removals, relabel, grown, paused, [stuck, scale(7)]],
    StatefulSet: [...rolls, ...scales, ...lost, ...removals, grown],
    DaemonSet: [...rolls, ...lost, ...removals, relabel, grown],
    Job: [...lost, ...removals, [patch({ spec: { parallelism: 1 } })], suspended],
    CronJob: [[trigger], [trigger], [trigger, `delete ${it}`]],
    Pod: [[`delete ${it}`], [`label ${it} app=web --overwrite`]],
  };
  return one(...(choices[kind] ?? [...scales, ...lost, ...removals, relabel, [image]]));
}

function linesOn(name: string): Arbitrary<string[]> {
  const drain = `drain ${name} --ignore-daemonsets --force`;
  const taint = (effect: string): string => `taint nodes ${name} later=yes:${effect} --overwrite`;
  return one(
    ...[[drain], [drain], [drain, `uncordon ${name}`], [`cordon ${name}`], [taint('NoExecute')]],
    ...[[taint('NoSchedule')], [taint('NoExecute'), `taint nodes ${name} later-`]],
    ...[[`label node ${name} disk=ssd --overwrite`], [`label node ${name} disk-`]],
  );
}

const PRIORITIES = Object.entries({ low: -10, high: 100 });
const priorityClass = ([name, value]: [string, number]): object => {
  return { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata: { name }, value };
};

function documents(kubernetes: string): Arbitrary<object[]> {
  const minor = Number(kubernetes.split('.')[1]);
  // The model does not have the Job controller of before 1.25, which had no finalizers.
  const known = KINDS.filter((kind) => minor >= 25 || !kind.endsWith('Job'));
  const shape = fc.tuple(one(2, 3, 3, 4), fc.array(one(...known), { minLength: 1, maxLength: APPS.length }));
  return shape.chain(([count, kinds]) => {
    const names = Array.from({ length: count }, (_, index) => `node-${index + 1}`);
    const apps = APPS.slice(0, kinds.length);
    const workloads = kinds.map((kind, index) => ({ kind, app: apps[index] ?? '', apps, minor }));
    const onWorkload = fc.oneof(...workloads.map(linesFor));
    const lines = fc.oneof(
      { arbitrary: onWorkload, weight: 5 },
      { arbitrary: fc.oneof(...names.map(linesOn)), weight: 2 },
    );
    const parts = fc.tuple(
      fc.tuple(...names.map(node)),
      fc.tuple(...workloads.map(objectsOf)),
      fc.array(lines, { minLength: 1, maxLength: 3 }),
      fc.boolean(),
    );
    return parts.map(([nodes, objects, steps, lastComesLater]) => {
      // Arriving in a full cluster is what makes a pod preempt.
      const later = lastComesLater && objects.length > 1 ? objects.slice(-1) : [];
      const all = [...later.map((then) => ({ then })), ...steps.flat().map((line) => ({ do: line }))];
      const used = PRIORITIES.filter(([name]) => JSON.stringify(objects).includes(`"${name}"`));
      return [
        { apiVersion: 'kubeweave/v1', kind: 'Scenario', spec: { kubernetes, steps: all } },
        ...nodes,
        ...used.map(priorityClass),
        ...objects.slice(0, objects.length - later.length).flat(),
      ];
    });
  });
}

const DRAWS = 20;

/** The YAML of the scenario that this seed stands for. */
export function generatedScenario(seed: number, kubernetes = DEFAULT_RELEASE): string {
  let refusal: unknown;
  for (const drawn of fc.sample(documents(kubernetes), { seed, numRuns: DRAWS, unbiased: true })) {
    const plain = JSON.parse(JSON.stringify(drawn)) as object[];
    const text = plain.map((document) => stringify(document, { version: '1.1', lineWidth: 0 })).join('---\n');
    try {
      loadScenario([{ text }]);
      return text;
    } catch (error) {
      // Such as a line on an object that an earlier line deleted.
      if (!(error instanceof InputError)) throw error;
      refusal = error;
    }
  }
  throw refusal;
}
