// Edits to the base objects, sound and unsound. A pool of few values makes them collide.
import * as fc from 'fast-check';
import type { Json } from '../../model/objects/edit.ts';
import { GADGET, SPEC_EDITS, SPROCKET, WIDGET } from './definitions.ts';
import { LONG_AGO, main, selector, WEB } from './objects.ts';

const oneOf = (...edits: Json[]): fc.Arbitrary<Json> => fc.constantFrom(...edits);
const under = (path: string, edit: fc.Arbitrary<unknown>): fc.Arbitrary<Json> =>
  edit.map((value) => path.split('.').reduceRight((inner, field) => ({ [field]: inner }), value) as Json);

const owner = (name: string): Json => ({ apiVersion: 'v1', kind: 'ConfigMap', name, uid: name, controller: true });
const metadataEdit = oneOf(
  ...[WEB, { app: 'db' }, { tier: 'front' }, { app: null }, null, { app: 'not a value' }].map((labels) => ({ labels })),
  ...[{ note: 'x' }, { note: null }, {}].map((annotations) => ({ annotations })),
  ...[['example.com/a'], ['example.com/b', 'example.com/a'], ['orphan'], [], null].map((finalizers) => ({
    finalizers,
  })),
  ...[[owner('x')], [owner('y')], []].map((ownerReferences) => ({ ownerReferences })),
  { deletionTimestamp: null },
  { deletionTimestamp: LONG_AGO },
  { creationTimestamp: LONG_AGO },
);

const quantity = fc.constantFrom<unknown>(
  '1',
  0.5,
  '1500m',
  '0.0001',
  '2000',
  '1024Mi',
  '1.5Gi',
  '0.1Ki',
  '12e3',
  '0',
  '-1',
);
const resourceList = fc.record({ cpu: quantity, memory: quantity }, { requiredKeys: [] });
const container = fc.oneof(
  under('resources', fc.record({ requests: resourceList, limits: resourceList }, { requiredKeys: [] })),
  oneOf(
    ...['app:2', 'app', 'host:5000/app:latest'].map((image) => ({ image })),
    { name: 'side' },
    { resources: { limits: { cpu: 1, memory: '1Gi' } } },
    { ports: [{ containerPort: 80 }] },
    { ports: [{ containerPort: 81, hostPort: 8081 }] },
    { env: [{ name: 'NODE', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } }] },
    { env: [{ name: 'MODE', value: 'on' }] },
    { readinessProbe: { httpGet: { port: 80 }, initialDelaySeconds: 0 } },
  ),
);
const spreadBy = { labelSelector: selector, topologyKey: 'zone', matchLabelKeys: ['tier'] };
const podSpecEdit = fc.oneof(
  container.map((fields): Json => ({ containers: [{ ...main, ...fields }] })),
  oneOf(
    { nodeName: 'node-1' },
    { hostNetwork: true, containers: [{ ...main, ports: [{ containerPort: 80 }] }] },
    { initContainers: [{ name: 'init', image: 'init:1', resources: { limits: { cpu: '2' } } }] },
    { initContainers: [{ name: 'init', image: 'init:1', restartPolicy: 'Always' }] },
    { volumes: [{ name: 'scratch' }, { name: 'config', configMap: { name: 'a' } }] },
    { tolerations: [{ operator: 'Exists' }] },
    {
      tolerations: [
        { key: 'node.kubernetes.io/not-ready', operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 5 },
      ],
    },
    ...['a', 'system-node-critical'].map((priorityClassName) => ({ priorityClassName })),
    { priority: 10 },
    { preemptionPolicy: 'Never' },
    { serviceAccountName: 'robot' },
    ...[0, 2000].map((terminationGracePeriodSeconds) => ({ terminationGracePeriodSeconds })),
    ...[60, 90].map((activeDeadlineSeconds) => ({ activeDeadlineSeconds })),
    ...['Never', 'OnFailure'].map((restartPolicy) => ({ restartPolicy })),
    ...[[{ name: 'example.com/gate' }], null].map((schedulingGates) => ({ schedulingGates })),
    { nodeSelector: { disk: 'ssd' } },
    { topologySpreadConstraints: [{ ...spreadBy, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' }] },
    { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [spreadBy] } } },
  ),
);
const templateEdit = fc.oneof(
  { weight: 4, arbitrary: under('template.spec', podSpecEdit) },
  { weight: 1, arbitrary: under('template.metadata.labels', oneOf({ tier: 'front' }, { app: 'db' })) },
);

const replicaEdits = [0, 3, -1, null].map((replicas) => ({ replicas }));
const workloadEdit = (...own: Json[]): fc.Arbitrary<Json> =>
  under('spec', fc.oneof(templateEdit, oneOf({ minReadySeconds: 0 }, { minReadySeconds: 5 }, ...own)));
const rolling = (field: string, ...bounds: Json[]): Json[] =>
  bounds.map((rollingUpdate) => ({ [field]: { rollingUpdate } }));
const jobEdit = fc.oneof(
  templateEdit,
  oneOf(
    ...[0, 2].map((parallelism) => ({ parallelism })),
    { completions: 2 },
    { completionMode: 'Indexed', completions: 3 },
    ...[true, false].map((suspend) => ({ suspend })),
    { backoffLimit: 1 },
    { ttlSecondsAfterFinished: 0 },
    { selector },
    { selector, manualSelector: true },
    { podFailurePolicy: { rules: [{ action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget' }] }] } },
  ),
);

const BODY_EDITS: Readonly<Record<string, fc.Arbitrary<Json>>> = {
  Pod: under('spec', podSpecEdit),
  Node: under(
    'spec',
    oneOf(
      ...[true, false].map((unschedulable) => ({ unschedulable })),
      ...[[], [{ key: 'gpu', effect: 'NoSchedule' }], [{ key: 'gpu', effect: 'Never' }]].map((taints) => ({ taints })),
    ),
  ),
  Deployment: workloadEdit(
    ...replicaEdits,
    ...rolling('strategy', { maxSurge: 0 }, { maxUnavailable: '0%' }),
    { strategy: { type: 'Recreate' } },
    { strategy: { type: 'Recreate', rollingUpdate: null } },
    ...[true, false].map((paused) => ({ paused })),
    { progressDeadlineSeconds: 5 },
  ),
  ReplicaSet: workloadEdit(...replicaEdits, { selector: { matchLabels: { tier: 'front' } } }),
  ReplicationController: workloadEdit(...replicaEdits, { selector: { tier: 'front' } }),
  DaemonSet: workloadEdit(...rolling('updateStrategy', { maxSurge: 1 }, { maxUnavailable: 0 }), {
    updateStrategy: { type: 'OnDelete' },
  }),
  StatefulSet: workloadEdit(
    ...replicaEdits,
    ...rolling('updateStrategy', { partition: 1 }),
    ...['OnDelete', 'RollingUpdate'].map((type) => ({ updateStrategy: { type } })),
    { podManagementPolicy: 'Parallel' },
    { serviceName: 'web' },
    { persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' } },
    {
      volumeClaimTemplates: [
        {
          metadata: { name: 'data' },
          spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1024Mi' } } },
        },
      ],
    },
  ),
  Job: under('spec', jobEdit),
  CronJob: under(
    'spec',
    fc.oneof(
      under('jobTemplate.spec', jobEdit),
      oneOf({ schedule: '@daily' }, { schedule: '61 * * * *' }, { suspend: true }, { concurrencyPolicy: 'Forbid' }),
    ),
  ),
  PodDisruptionBudget: under(
    'spec',
    oneOf(
      { minAvailable: '50%' },
      { maxUnavailable: 1 },
      { maxUnavailable: 1, minAvailable: null },
      ...[null, { matchLabels: null }, { matchLabels: { tier: 'front' } }].map((each) => ({ selector: each })),
      { unhealthyPodEvictionPolicy: 'AlwaysAllow' },
    ),
  ),
  PriorityClass: oneOf(
    { value: 20 },
    { value: 2e9 },
    { globalDefault: true },
    { globalDefault: false },
    { preemptionPolicy: 'Never' },
  ),
  Lease: under('spec.holderIdentity', fc.constantFrom('one', 'two')),
  ConfigMap: under('data', oneOf({ mode: 'off' }, { more: 'yes' })),
  [WIDGET]: oneOf({ spec: { size: 2 } }, { spec: { parts: ['x'] } }, { extra: true }),
  [GADGET]: under('spec', oneOf(...SPEC_EDITS)),
  [SPROCKET]: fc.oneof(under('spec', oneOf(...SPEC_EDITS)), oneOf({ status: { replicas: 1 } }, { extra: true })),
  Service: under(
    'spec',
    oneOf(
      ...['ClusterIP', 'NodePort', 'LoadBalancer'].map((type) => ({ type })),
      ...['None', null].map((clusterIP) => ({ clusterIP })),
      ...['ClientIP', 'None'].map((sessionAffinity) => ({ sessionAffinity })),
      { selector: { tier: 'front' } },
      ...[
        [{ name: 'http', port: 80, targetPort: 8080 }],
        [
          { name: 'http', port: 80, targetPort: 'web' },
          { name: 'dns', port: 53, protocol: 'UDP' },
        ],
        [{ port: 81 }],
        [{ name: 'far', port: 70000 }],
        null,
      ].map((ports) => ({ ports })),
    ),
  ),
};

const condition = (type: string): fc.Arbitrary<Json> =>
  fc.constantFrom('True', 'False').map((status) => ({ conditions: [{ type, status, lastTransitionTime: LONG_AGO }] }));
const counts = (...fields: string[]): fc.Arbitrary<Json> =>
  fc.dictionary(fc.constantFrom(...fields), fc.constantFrom(0, 1, 2, 1, 2, 3, -1), {
    minKeys: 1,
    maxKeys: 3,
    noNullPrototype: true,
  });
const replicaStatus = fc.oneof(
  counts('replicas', 'readyReplicas', 'availableReplicas', 'observedGeneration'),
  condition('Available'),
);
const containerIn = (state: Json): Json => ({
  containerStatuses: [{ ...main, imageID: '', ready: false, restartCount: 0, state, lastState: {} }],
});

const STATUS_EDITS: Readonly<Record<string, fc.Arbitrary<Json>>> = {
  Pod: fc.oneof(
    under('phase', fc.constantFrom('Running', 'Running', 'Failed', 'Succeeded')),
    condition('Ready').map((status) => ({ ...status, phase: 'Running' })),
    condition('PodScheduled'),
    oneOf(
      ...['node-1', ''].map((nominatedNodeName) => ({ nominatedNodeName })),
      ...[1, null].map((observedGeneration) => ({ observedGeneration })),
      { qosClass: null },
      containerIn({ running: { startedAt: LONG_AGO } }),
      containerIn({ terminated: { exitCode: 0 } }),
    ),
  ),
  Node: fc.oneof(
    condition('Ready'),
    condition('DiskPressure'),
    under('allocatable', oneOf({ cpu: '3500m' }, { cpu: 2 })),
  ),
  Deployment: replicaStatus,
  ReplicaSet: replicaStatus,
  ReplicationController: replicaStatus,
  StatefulSet: replicaStatus,
  DaemonSet: counts('numberReady', 'numberAvailable', 'desiredNumberScheduled'),
  Job: counts('active'),
  CronJob: oneOf({ lastScheduleTime: LONG_AGO }, { active: [] }),
  PodDisruptionBudget: fc.oneof(
    counts('currentHealthy', 'desiredHealthy'),
    fc.record({ observedGeneration: fc.constantFrom(1, 9), disruptionsAllowed: fc.nat(2) }, { noNullPrototype: true }),
  ),
  [WIDGET]: counts('seen'),
  [GADGET]: fc.oneof(
    counts('replicas', 'replicas', 'stray'),
    condition('Ready'),
    condition('Synced'),
    oneOf({ selector: 'app=web' }),
  ),
  // It has no status subresource.
  [SPROCKET]: counts('replicas'),
};

export const hasStatus = (kind: string): boolean => kind in STATUS_EDITS;

/** An edit, as a merge patch. Most are meant for the part that `target` names; the rest should be ignored or refused. */
export function editOf(kind: string, target: 'object' | 'status'): fc.Arbitrary<Json> {
  const status = STATUS_EDITS[kind];
  return fc.oneof(
    { weight: target === 'status' ? 1 : 6, arbitrary: BODY_EDITS[kind] ?? oneOf({}) },
    { weight: target === 'status' ? 1 : 4, arbitrary: under('metadata', metadataEdit) },
    { weight: target === 'status' ? 10 : 1, arbitrary: status ? under('status', status) : oneOf({}) },
  );
}
