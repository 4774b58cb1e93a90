// Which release serves which API version, with its default flags.
import { builtInKinds } from '../objects/kinds.ts';
import { minorOf, otherReleases } from './numbers.ts';

/** A version, its kinds, the first release that serves them, and the first that no longer does. */
type Lifetime = readonly [apiVersion: string, kinds: string, since: string | undefined, removed?: string];

const WEBHOOKS = 'MutatingWebhookConfiguration ValidatingWebhookConfiguration';
const REVIEWS = 'LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview';
const FLOW_CONTROL = 'FlowSchema PriorityLevelConfiguration';
const AUTOSCALER = 'HorizontalPodAutoscaler';
const ALWAYS = undefined;

/** Newest version first. A kind's current version is here only if some release lacks it. */
export const lifetimes: readonly Lifetime[] = [
  ['admissionregistration.k8s.io/v1', 'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding', '1.36'],
  ['admissionregistration.k8s.io/v1', 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding', '1.30'],
  ['admissionregistration.k8s.io/v1beta1', WEBHOOKS, ALWAYS, '1.22'],
  ['apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition', ALWAYS, '1.22'],
  ['apiregistration.k8s.io/v1beta1', 'APIService', ALWAYS, '1.22'],
  ['apps/v1beta2', 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet', ALWAYS, '1.16'],
  ['apps/v1beta1', 'ControllerRevision Deployment StatefulSet', ALWAYS, '1.16'],
  ['authentication.k8s.io/v1', 'SelfSubjectReview', '1.28'],
  ['authentication.k8s.io/v1beta1', 'TokenReview', ALWAYS, '1.22'],
  ['authorization.k8s.io/v1beta1', REVIEWS, ALWAYS, '1.22'],
  ['autoscaling/v2', AUTOSCALER, '1.23'],
  ['autoscaling/v2beta2', AUTOSCALER, ALWAYS, '1.26'],
  ['autoscaling/v2beta1', AUTOSCALER, ALWAYS, '1.25'],
  ['autoscaling/v1', AUTOSCALER, ALWAYS],
  ['batch/v1', 'CronJob', '1.21'],
  ['batch/v1beta1', 'CronJob', ALWAYS, '1.25'],
  ['certificates.k8s.io/v1', 'ClusterTrustBundle PodCertificateRequest', '1.37'],
  ['certificates.k8s.io/v1beta1', 'CertificateSigningRequest', ALWAYS, '1.22'],
  ['coordination.k8s.io/v1beta1', 'Lease', ALWAYS, '1.22'],
  ['discovery.k8s.io/v1', 'EndpointSlice', '1.21'],
  ['discovery.k8s.io/v1beta1', 'EndpointSlice', ALWAYS, '1.25'],
  ['events.k8s.io/v1', 'Event', ALWAYS],
  ['events.k8s.io/v1beta1', 'Event', ALWAYS, '1.25'],
  ['flowcontrol.apiserver.k8s.io/v1', FLOW_CONTROL, '1.29'],
  ['flowcontrol.apiserver.k8s.io/v1beta3', FLOW_CONTROL, '1.26', '1.32'],
  ['flowcontrol.apiserver.k8s.io/v1beta2', FLOW_CONTROL, '1.23', '1.29'],
  ['flowcontrol.apiserver.k8s.io/v1beta1', FLOW_CONTROL, ALWAYS, '1.26'],
  ['networking.k8s.io/v1', 'IPAddress ServiceCIDR', '1.33'],
  ['networking.k8s.io/v1beta1', 'Ingress IngressClass', ALWAYS, '1.22'],
  ['extensions/v1beta1', 'Ingress', ALWAYS, '1.22'],
  ['extensions/v1beta1', 'DaemonSet Deployment NetworkPolicy PodSecurityPolicy ReplicaSet', ALWAYS, '1.16'],
  ['node.k8s.io/v1beta1', 'RuntimeClass', ALWAYS, '1.25'],
  ['policy/v1', 'PodDisruptionBudget', '1.21'],
  ['policy/v1beta1', 'PodDisruptionBudget PodSecurityPolicy', ALWAYS, '1.25'],
  ['rbac.authorization.k8s.io/v1beta1', 'ClusterRole ClusterRoleBinding Role RoleBinding', ALWAYS, '1.22'],
  ['resource.k8s.io/v1', 'DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice', '1.34'],
  ['resource.k8s.io/v1', 'DeviceTaintRule', '1.37'],
  ['scheduling.k8s.io/v1beta1', 'PriorityClass', ALWAYS, '1.22'],
  ['storage.k8s.io/v1', 'VolumeAttributesClass', '1.34'],
  ['storage.k8s.io/v1', 'CSIStorageCapacity', '1.24'],
  ['storage.k8s.io/v1beta1', 'CSIStorageCapacity', '1.21', '1.27'],
  ['storage.k8s.io/v1beta1', 'CSIDriver CSINode StorageClass VolumeAttachment', ALWAYS, '1.22'],
  ['storagemigration.k8s.io/v1', 'StorageVersionMigration', '1.37'],
];

const byKind = new Map<string, Lifetime[]>();
for (const row of lifetimes) for (const kind of row[1].split(' ')) byKind.set(kind, [...(byKind.get(kind) ?? []), row]);

const lifetimeOf = (apiVersion: string, kind: string): Lifetime | undefined =>
  byKind.get(kind)?.find(([version]) => version === apiVersion);

/** For built-in kinds, by their bare names. Custom ones are served as their definitions say, and not here. */
export function serves(release: string, apiVersion: string, kind: string): boolean {
  const lifetime = lifetimeOf(apiVersion, kind);
  if (!lifetime) return builtInKinds.get(kind)?.apiVersion === apiVersion;
  const [, , since, removed] = lifetime;
  return (!since || minorOf(since) <= minorOf(release)) && (!removed || minorOf(release) < minorOf(removed));
}

/** The preferred one first. None, if the release lacks the kind. */
export function servedVersions(release: string, kind: string): string[] {
  const current = builtInKinds.get(kind)?.apiVersion ?? [];
  const known = new Set([current, (byKind.get(kind) ?? []).map(([version]) => version)].flat());
  return [...known].filter((version) => serves(release, version, kind));
}

/** Undefined if the release serves it, and if no release ever did. */
export function whyNotServed(release: string, apiVersion: string, kind: string): string | undefined {
  const lifetime = lifetimeOf(apiVersion, kind);
  if (!lifetime || serves(release, apiVersion, kind)) return undefined;
  const [, , since, removed] = lifetime;
  const isGone = removed !== undefined && minorOf(removed) <= minorOf(release);
  const [instead] = servedVersions(release, kind);
  return [
    `Kubernetes ${release} does not serve ${kind} in ${apiVersion}, which ` +
      (isGone ? `was removed in ${removed}` : `came with ${since}`),
    instead && `use ${instead}`,
    otherReleases(release, 'serve', (other) => serves(other, apiVersion, kind)),
  ]
    .filter(Boolean)
    .join('; ');
}
