// What the model leaves out of an input: whole kinds, and fields that bear on what happens to pods.
import { formatPath, type Path } from '../../model/apiserver/validation/errors.ts';
import { CLUSTER_INFO } from '../../model/controllers/bootstrap/signer.ts';
import { apiGroup, builtInKinds, idOf, kindOf } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { isAccountToken, isBootstrapToken } from '../../model/objects/secret.ts';
import type { Unmodelled } from '../input.ts';
import { valueAt } from '../reading/document.ts';
import { templatePath } from './annotations.ts';

/** `path` has `*` for each item of a list, and `|` between alternatives. By default, any value counts. */
interface Gap {
  readonly path: readonly string[];
  readonly affectsBehaviour: boolean;
  readonly counts?: (value: unknown) => boolean;
}

function gap(path: string, affectsBehaviour: boolean, counts?: Gap['counts']): Gap {
  return { path: path.split(' '), affectsBehaviour, counts };
}

const ATTACHED = `ephemeral awsElasticBlockStore azureDisk cinder fc gcePersistentDisk iscsi
  photonPersistentDisk portworxVolume rbd scaleIO vsphereVolume`.replace(/\s+/g, '|');

const POD_GAPS = [
  // The search already tries every delay before a pod is ready or gone, and `kubeweave/run` says how it behaves.
  gap('spec containers|initContainers * readinessProbe|livenessProbe|startupProbe|lifecycle', false),
  gap('spec ephemeralContainers|os', false),
  gap('spec volumes * emptyDir sizeLimit', false),
  gap(`spec volumes * ${ATTACHED}`, true),
  gap('spec schedulerName', true, (name) => name !== 'default-scheduler'),
  gap('spec resourceClaims|runtimeClassName|readinessGates|schedulingGates', true),
  gap('spec containers|initContainers * restartPolicyRules', true),
];
const JOB_GAPS = [gap('spec managedBy', true, (name) => name !== 'kubernetes.io/job-controller')];
const WEBHOOK_GAPS = [
  // What the server behind it would change or refuse.
  gap('webhooks * clientConfig', true),
  gap('webhooks * matchConditions', true),
  gap('webhooks * reinvocationPolicy', false, (policy) => policy !== 'Never'),
];
const BUILT_IN_FINALIZERS = ['orphan', 'foregroundDeletion', 'batch.kubernetes.io/job-tracking'];
const FOREIGN_FINALIZER = gap('metadata finalizers *', true, (name) => !BUILT_IN_FINALIZERS.includes(String(name)));

/** The modelled kinds, each with the gaps that it has besides those of its pod template. */
const MODELLED: ReadonlyMap<string, readonly Gap[]> = new Map([
  ['Pod', []],
  ['Node', []],
  ['Deployment', []],
  ['ReplicaSet', []],
  ['ReplicationController', []],
  ['DaemonSet', []],
  ['StatefulSet', [gap('spec updateStrategy rollingUpdate maxUnavailable', true)]],
  ['ControllerRevision', []],
  [
    'HorizontalPodAutoscaler',
    [gap('spec metrics * pods|object|external', true), gap('spec behavior scaleUp|scaleDown tolerance', true)],
  ],
  ['Job', JOB_GAPS],
  ['CronJob', JOB_GAPS.map((each) => ({ ...each, path: ['spec', 'jobTemplate', ...each.path] }))],
  ['PodDisruptionBudget', []],
  ['PriorityClass', []],
  [
    'ResourceQuota',
    [gap('spec scopeSelector matchExpressions * scopeName', true, (name) => name === 'VolumeAttributesClass')],
  ],
  ['LimitRange', []],
  ['ServiceAccount', []],
  ['PersistentVolumeClaim', [gap('spec dataSource|dataSourceRef|volumeAttributesClassName', false)]],
  ['PersistentVolume', []],
  ['StorageClass', [gap('allowVolumeExpansion', false, (allowed) => allowed === true)]],
  ['VolumeAttachment', []],
  ['CSIDriver', [gap('spec storageCapacity', true, (tracked) => tracked === true)]],
  ['CSINode', []],
  ['MutatingWebhookConfiguration', WEBHOOK_GAPS],
  ['ValidatingWebhookConfiguration', WEBHOOK_GAPS],
  ['Service', [gap('spec trafficDistribution', false), gap('spec ipFamilies *', false, (family) => family !== 'IPv4')]],
  ['Namespace', [gap('metadata labels pod-security.kubernetes.io/enforce', true, (level) => level !== 'privileged')]],
]);

/** Built-in kinds that can refuse, change, hold back or scale pods. */
const ACTING_KINDS = ['RuntimeClass', 'ValidatingAdmissionPolicy', 'ValidatingAdmissionPolicyBinding'];
/** A custom resource is there for some controller to act on. These are known to leave pods alone. */
const PASSIVE_GROUPS =
  /^(policy|extensions|(networking|security|telemetry)\.istio\.io|cert-manager\.io|traefik\.io|(events|certificates|flowcontrol\.apiserver)\.k8s\.io)$/;
const PASSIVE_KINDS = /^(ServiceMonitor|PodMonitor|PrometheusRule|\w+Route|ReferenceGrant|GatewayClass)$/;

function actsOnPods(object: ApiObject): boolean {
  const kind = kindOf(object);
  if (builtInKinds.has(kind)) return ACTING_KINDS.includes(kind);
  return !PASSIVE_GROUPS.test(apiGroup(object.apiVersion)) && !PASSIVE_KINDS.test(object.kind);
}

function find(value: unknown, [step, ...rest]: readonly string[], path: Path, counts: Gap['counts']): Path[] {
  if (value === undefined || value === '' || (Array.isArray(value) && value.length === 0)) return [];
  if (step === undefined) return (counts?.(value) ?? true) ? [path] : [];
  const parts = step === '*' && Array.isArray(value) ? [...value.keys()] : step.split('|');
  return parts.flatMap((part) => find(valueAt(value, [part]), rest, [...path, part], counts));
}

function unmodelledIn(object: ApiObject): Unmodelled[] {
  const id = idOf(object);
  if (isAccountToken(object) || isBootstrapToken(object) || id === `ConfigMap/${CLUSTER_INFO}`) return [];
  const gaps = MODELLED.get(kindOf(object));
  if (!gaps) return [{ object: id, field: null, affectsBehaviour: actsOnPods(object) }];
  const under = (root: Path, list: readonly Gap[]): Unmodelled[] =>
    list.flatMap(({ path, affectsBehaviour, counts }) =>
      find(valueAt(object, root), path, root, counts).map((found) => ({
        object: id,
        field: formatPath(found),
        affectsBehaviour,
      })),
    );
  const template = templatePath(object);
  if (!template) return under([], gaps);
  return [...under([], gaps), ...under(template, [...POD_GAPS, FOREIGN_FINALIZER])];
}

export function findUnmodelled(objects: readonly ApiObject[]): Unmodelled[] {
  return [...new Map(objects.flatMap(unmodelledIn).map((each) => [`${each.object} ${each.field}`, each])).values()];
}
