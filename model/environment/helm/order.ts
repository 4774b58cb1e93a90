// The order in which Helm sends a release's objects. Upstream: helm/pkg/release/v1/util/kind_sorter.go.
import type { ApiObject } from '../../objects/meta.ts';

const INSTALL_ORDER = `PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy
  PodDisruptionBudget ServiceAccount Secret ConfigMap StorageClass PersistentVolume PersistentVolumeClaim
  CustomResourceDefinition ClusterRole ClusterRoleBinding Role RoleBinding Service DaemonSet Pod ReplicationController
  ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService
  MutatingWebhookConfiguration ValidatingWebhookConfiguration`.split(/\s+/);

/** The reverse, except that a Service goes before the workloads behind it. */
const UNINSTALL_ORDER = INSTALL_ORDER.toReversed()
  .filter((kind) => kind !== 'Service')
  .flatMap((kind) => (kind === 'CronJob' ? ['Service', kind] : kind));

/** Kinds that the order lacks come last, by name. */
function sorted(objects: readonly ApiObject[], order: readonly string[]): ApiObject[] {
  const rank = ({ kind }: ApiObject): number => (order.includes(kind) ? order.indexOf(kind) : order.length);
  return objects.toSorted((a, b) => rank(a) - rank(b) || Number(a.kind > b.kind) - Number(a.kind < b.kind));
}

export function inInstallOrder(objects: readonly ApiObject[]): ApiObject[] {
  return sorted(objects, INSTALL_ORDER);
}

export function inUninstallOrder(objects: readonly ApiObject[]): ApiObject[] {
  return sorted(objects, UNINSTALL_ORDER);
}
