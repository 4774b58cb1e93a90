// A generated workload's pod template.
import { Annotation } from '../../model/objects/annotations.ts';
import { HOSTNAME_LABEL, ZONE_LABEL } from '../../model/objects/node.ts';
import { hashText } from '../../model/objects/equality.ts';
import { hasClaim, isBatch, type Workload } from './sound.ts';

export const DEDICATED = { key: 'dedicated', value: 'batch', effect: 'NoSchedule' } as const;
export const HELPER_MILLICORES = 50;

export const labelsOf = ({ name }: Workload): Record<string, string> => ({ app: name });

function container(workload: Workload, name: string, image: string, millicores: number): object {
  const requests = millicores > 0 ? { cpu: `${millicores}m`, memory: '64Mi' } : undefined;
  return { name, image, resources: { requests, limits: workload.isGuaranteed && requests } };
}

/** No less than one of its pods requests. */
export function millicoresOf({ millicores, helpers }: Workload): number {
  return millicores + (helpers ? 2 * HELPER_MILLICORES : 0);
}

function placementOf(workload: Workload): object {
  const labelSelector = { matchLabels: labelsOf(workload) };
  const term = { topologyKey: HOSTNAME_LABEL, labelSelector };
  const spread = (topologyKey: string, whenUnsatisfiable: string): object => ({
    topologySpreadConstraints: [
      {
        maxSkew: 1,
        topologyKey,
        whenUnsatisfiable,
        labelSelector,
        // Otherwise a drained node still counts, and so do the pods of the revision that is on its way out.
        nodeTaintsPolicy: 'Honor',
        matchLabelKeys: workload.kind === 'Deployment' ? ['pod-template-hash'] : undefined,
      },
    ],
  });
  switch (workload.placement) {
    case 'soft-apart': {
      const preferred = [{ weight: 50, podAffinityTerm: term }];
      return { affinity: { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: preferred } } };
    }
    case 'apart':
      return { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } };
    case 'soft-spread':
      return spread(ZONE_LABEL, 'ScheduleAnyway');
    case 'zone-spread':
      return spread(ZONE_LABEL, 'DoNotSchedule');
    case 'host-spread':
      return spread(HOSTNAME_LABEL, 'DoNotSchedule');
    case 'linux':
      return { nodeSelector: { 'kubernetes.io/os': 'linux' } };
    default:
      return {};
  }
}

function tolerationsOf({ tolerates, kind }: Workload): object[] | undefined {
  if (tolerates === 'dedicated') return [DEDICATED];
  if (tolerates !== 'brief-outage' || kind === 'DaemonSet') return undefined;
  return ['not-ready', 'unreachable'].map((state) => ({
    key: `node.kubernetes.io/${state}`,
    operator: 'Exists',
    effect: 'NoExecute',
    tolerationSeconds: 30,
  }));
}

/** A StatefulSet's claims come from its templates. */
function volumesOf(workload: Workload): object[] | undefined {
  const { storage, name, kind } = workload;
  if (storage === 'scratch') return [{ name: 'data', emptyDir: {} }];
  if (storage === 'config') return [{ name: 'data', configMap: { name } }];
  if (!hasClaim(workload) || kind === 'StatefulSet') return undefined;
  return [{ name: 'data', persistentVolumeClaim: { claimName: name } }];
}

const PROBE = { httpGet: { port: 'http' }, periodSeconds: 5 };

/** The main container's probes and hooks, and what its annotations say of it. All fit within the shortest grace period. */
function habitOf({ habit, gracePeriod }: Workload): Readonly<{ fields?: object; annotations?: object }> {
  switch (habit) {
    case 'probed':
      return { fields: { readinessProbe: { ...PROBE, initialDelaySeconds: 7 }, livenessProbe: PROBE } };
    case 'slow-start':
      return {
        fields: { startupProbe: { ...PROBE, failureThreshold: 12 }, readinessProbe: PROBE, livenessProbe: PROBE },
        annotations: { [`${Annotation.startupSeconds}.main`]: '25' },
      };
    case 'pre-stop':
      return gracePeriod === 0 ? {} : { fields: { lifecycle: { preStop: { sleep: { seconds: 3 } } } } };
    case 'slow-stop':
      return { annotations: { [`${Annotation.stopSeconds}.main`]: '4' } };
    default:
      return {};
  }
}

export function templateOf(workload: Workload, version: number): { metadata: object; spec: object } {
  const { name, helpers, job } = workload;
  const helper = (role: string): object => container(workload, role, `${role}:1`, HELPER_MILLICORES);
  const hostPort = workload.placement === 'host-port' ? 10_000 + (Math.abs(hashText(name)) % 20_000) : undefined;
  const habit = habitOf(workload);
  const main = {
    ...container(workload, 'main', `${name}:${version}`, workload.millicores),
    ports: [{ name: 'http', containerPort: 8080, hostPort }],
    volumeMounts: workload.storage && [{ name: 'data', mountPath: '/data' }],
    ...habit.fields,
  };
  const initContainers = [
    ...(helpers === 'sidecar' || helpers === 'both' ? [{ ...helper('sidecar'), restartPolicy: 'Always' }] : []),
    ...(helpers === 'init' || helpers === 'both' ? [helper('init')] : []),
  ];
  const seconds = isBatch(workload) ? job.seconds : undefined;
  const annotations = { ...habit.annotations, [Annotation.runSeconds]: seconds?.toString() };
  return {
    metadata: { labels: labelsOf(workload), annotations },
    spec: {
      restartPolicy: isBatch(workload) ? job.restartPolicy : undefined,
      terminationGracePeriodSeconds: gracePeriodOf(workload),
      priorityClassName: workload.priority,
      initContainers: initContainers.length > 0 ? initContainers : undefined,
      containers: helpers === 'second' ? [main, helper('second')] : [main],
      tolerations: tolerationsOf(workload),
      volumes: volumesOf(workload),
      ...placementOf(workload),
    },
  };
}

/** With none, every deletion is a forced one, and two pods may then run under one StatefulSet identity. */
function gracePeriodOf({ gracePeriod, kind }: Workload): number | undefined {
  return kind === 'StatefulSet' && gracePeriod === 0 ? undefined : gracePeriod;
}
