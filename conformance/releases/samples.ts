// Small objects that releases treat differently, each with the field that shows how.
import { deepEqual } from '../../model/objects/equality.ts';
import type { ApiObject } from '../../model/objects/meta.ts';

export interface Sample {
  readonly object: ApiObject;
  /** Dotted, with numbers for a list's items. */
  readonly field: string;
}

export type Treatment = 'kept' | 'dropped' | 'changed' | 'refused';

const valueAt = (value: unknown, path: string): unknown =>
  path.split('.').reduce((inner, part) => (inner as Record<string, unknown> | undefined)?.[part], value);

/** `stored` is absent if the server refused the sample. A default counts as a change. */
export function treatmentOf({ object, field }: Sample, stored: unknown): Treatment {
  if (stored === undefined) return 'refused';
  const sent = valueAt(object, field);
  const held = valueAt(stored, field);
  if (held === undefined) return 'dropped';
  return deepEqual(sent, held) ? 'kept' : 'changed';
}

const labels = { app: 'a' };
const main = { name: 'main', image: 'a:1' };
const selector = { matchLabels: labels };
const template = (spec: object = {}): object => ({ metadata: { labels }, spec: { containers: [main], ...spec } });

function sample(apiVersion: string, kind: string, spec: object, field: string, name = 'sample'): Sample {
  return { object: { apiVersion, kind, metadata: { name, namespace: 'default' }, spec }, field };
}

const pod = (spec: object, field: string): Sample =>
  sample('v1', 'Pod', { containers: [main], ...spec }, `spec.${field}`);
const container = (fields: object, field: string, spec: object = {}): Sample =>
  pod({ containers: [{ ...main, ...fields }], ...spec }, `containers.0.${field}`);
const initContainer = (fields: object, field: string): Sample =>
  pod({ initContainers: [{ name: 'init', image: 'a:1', ...fields }] }, `initContainers.0.${field}`);
const term = (fields: object, field: string): Sample =>
  pod(
    {
      affinity: {
        podAntiAffinity: {
          requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'zone', labelSelector: selector, ...fields }],
        },
      },
    },
    `affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.${field}`,
  );
const spread = (fields: object, field: string): Sample =>
  pod(
    {
      topologySpreadConstraints: [
        { maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule', labelSelector: selector, ...fields },
      ],
    },
    `topologySpreadConstraints.0.${field}`,
  );
const workload = (kind: string, spec: object, field: string): Sample =>
  sample('apps/v1', kind, { selector, template: template(), ...spec }, `spec.${field}`);
const jobSpec = { template: template({ restartPolicy: 'Never' }) };
const job = (spec: object, field: string): Sample =>
  sample('batch/v1', 'Job', { ...jobSpec, ...spec }, `spec.${field}`);
const indexed = { completionMode: 'Indexed', completions: 2 };
const service = (spec: object, field: string, name?: string): Sample =>
  sample('v1', 'Service', { ports: [{ port: 80 }], ...spec }, field, name);
const autoscaler = (spec: object, field: string): Sample =>
  sample(
    'autoscaling/v2',
    'HorizontalPodAutoscaler',
    { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a' }, maxReplicas: 3, ...spec },
    `spec.${field}`,
  );
const rules = [{ action: 'Restart', exitCodes: { operator: 'In', values: [42] } }];
const sleep = (seconds: number): object => ({ lifecycle: { preStop: { sleep: { seconds } } } });
const cpu = { requests: { cpu: '1' } };

export const samples: Readonly<Record<string, Sample>> = {
  'a sidecar': initContainer({ restartPolicy: 'Always' }, 'restartPolicy'),
  'a sidecar with a probe': initContainer(
    { restartPolicy: 'Always', readinessProbe: { tcpSocket: { port: 80 } } },
    'readinessProbe.tcpSocket',
  ),
  "a container's own restart policy": container({ restartPolicy: 'Never' }, 'restartPolicy'),
  "an init container's own restart policy": initContainer({ restartPolicy: 'Never' }, 'restartPolicy'),
  'restart rules': container({ restartPolicy: 'Never', restartPolicyRules: rules }, 'restartPolicyRules'),
  "a sidecar's restart rules": initContainer(
    { restartPolicy: 'Always', restartPolicyRules: rules },
    'restartPolicyRules',
  ),
  'a gRPC probe': container({ readinessProbe: { grpc: { port: 80 } } }, 'readinessProbe.grpc.port'),
  "a probe's grace period": container(
    { livenessProbe: { tcpSocket: { port: 80 }, terminationGracePeriodSeconds: 5 } },
    'livenessProbe.terminationGracePeriodSeconds',
  ),
  'a sleep hook': container(sleep(5), 'lifecycle.preStop.sleep'),
  'a sleep hook of no length': container(sleep(0), 'lifecycle.preStop.sleep'),
  'a stop signal': container({ lifecycle: { stopSignal: 'SIGINT' } }, 'lifecycle.stopSignal', {
    os: { name: 'linux' },
  }),
  'a resize policy': container(
    { resizePolicy: [{ resourceName: 'cpu', restartPolicy: 'RestartContainer' }] },
    'resizePolicy',
  ),
  'a variable with a colon in its name': container({ env: [{ name: 'Log:Level', value: '1' }] }, 'env'),
  'a variable from a file': container(
    { env: [{ name: 'A', valueFrom: { fileKeyRef: { volumeName: 'v', path: 'env', key: 'A' } } }] },
    'env.0.valueFrom.fileKeyRef.key',
    { volumes: [{ name: 'v', emptyDir: {} }] },
  ),
  'an AppArmor profile': container(
    { securityContext: { appArmorProfile: { type: 'RuntimeDefault' } } },
    'securityContext.appArmorProfile',
  ),
  'an image volume': pod({ volumes: [{ name: 'v', image: { reference: 'a:1' } }] }, 'volumes.0.image.reference'),
  'scheduling gates': pod({ schedulingGates: [{ name: 'example.com/a' }] }, 'schedulingGates'),
  'resource claims': pod({ resourceClaims: [{ name: 'a', resourceClaimName: 'a' }] }, 'resourceClaims'),
  "a pod's own resources": pod({ resources: cpu }, 'resources.requests'),
  'an operating system': pod({ os: { name: 'linux' } }, 'os'),
  'a user namespace': pod({ hostUsers: false }, 'hostUsers'),
  'an overridden host name': pod({ hostnameOverride: 'a' }, 'hostnameOverride'),
  "a pod's generation": { ...pod({}, ''), field: 'metadata.generation' },
  "an affinity's namespace selector": term({ namespaceSelector: selector }, 'namespaceSelector'),
  "an affinity's label keys": term({ matchLabelKeys: ['tier'] }, 'matchLabelKeys'),
  "a spread's label keys": spread({ matchLabelKeys: ['tier'] }, 'matchLabelKeys'),
  "a spread's least domains": spread({ minDomains: 2 }, 'minDomains'),
  "a spread's taints policy": spread({ nodeTaintsPolicy: 'Honor' }, 'nodeTaintsPolicy'),
  'host ports in a template': workload(
    'Deployment',
    { template: template({ hostNetwork: true, containers: [{ ...main, ports: [{ containerPort: 80 }] }] }) },
    'template.spec.containers.0.ports.0.hostPort',
  ),
  "a DaemonSet's surge": workload(
    'DaemonSet',
    { updateStrategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } },
    'updateStrategy.rollingUpdate.maxSurge',
  ),
  "a StatefulSet's minReadySeconds": workload('StatefulSet', { minReadySeconds: 5 }, 'minReadySeconds'),
  "a StatefulSet's first ordinal": workload('StatefulSet', { ordinals: { start: 1 } }, 'ordinals'),
  "a StatefulSet's retention policy": workload('StatefulSet', {}, 'persistentVolumeClaimRetentionPolicy'),
  "a StatefulSet's maxUnavailable": workload(
    'StatefulSet',
    { updateStrategy: { rollingUpdate: { maxUnavailable: 2 } } },
    'updateStrategy.rollingUpdate.maxUnavailable',
  ),
  'a StatefulSet of invalid pods': workload(
    'StatefulSet',
    { template: template({ containers: [{ ...main, name: 'Main' }] }) },
    'selector',
  ),
  "a Job's generation": { ...job({}, ''), field: 'metadata.generation' },
  "a Job's annotations": { ...job({}, ''), field: 'metadata.annotations' },
  "a Job's manualSelector": job({}, 'manualSelector'),
  "a Job's time to live": job({ ttlSecondsAfterFinished: 5 }, 'ttlSecondsAfterFinished'),
  'a suspended Job': job({ suspend: true }, 'suspend'),
  'an indexed Job': job(indexed, 'completionMode'),
  'a pod failure policy': job(
    { podFailurePolicy: { rules: [{ action: 'FailJob', onExitCodes: { operator: 'In', values: [1] } }] } },
    'podFailurePolicy.rules.0.action',
  ),
  'a pod replacement policy': job({ podReplacementPolicy: 'Failed' }, 'podReplacementPolicy'),
  'a back-off limit for each index': job({ ...indexed, backoffLimitPerIndex: 1 }, 'backoffLimitPerIndex'),
  'a success policy': job({ ...indexed, successPolicy: { rules: [{ succeededCount: 1 }] } }, 'successPolicy'),
  "another controller's Job": job({ managedBy: 'example.com/a' }, 'managedBy'),
  'a time zone': sample(
    'batch/v1',
    'CronJob',
    { schedule: '0 0 * * *', timeZone: 'UTC', jobTemplate: { spec: jobSpec } },
    'spec.timeZone',
  ),
  "a budget's policy for unhealthy pods": sample(
    'policy/v1',
    'PodDisruptionBudget',
    { selector, minAvailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow' },
    'spec.unhealthyPodEvictionPolicy',
  ),
  "an autoscaler's tolerance": autoscaler(
    { behavior: { scaleUp: { tolerance: '50m' } } },
    'behavior.scaleUp.tolerance',
  ),
  'an autoscaler down to zero': autoscaler(
    {
      minReplicas: 0,
      metrics: [{ type: 'External', external: { metric: { name: 'a' }, target: { type: 'Value', value: '1' } } }],
    },
    'minReplicas',
  ),
  "a Service's internal traffic policy": service({ internalTrafficPolicy: 'Local' }, 'spec.internalTrafficPolicy'),
  "a Service's traffic distribution": service({ trafficDistribution: 'PreferClose' }, 'spec.trafficDistribution'),
  'a Service whose name starts with a digit': service({}, 'metadata.name', '1a'),
};
