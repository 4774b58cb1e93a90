// The known ways in which the model's answers differ. Any other difference fails the comparison.
import type { Case } from './requests.ts';

/** What is matched is `KIND VERB FIELD: DIFFERENCE`, and then the real server's message. */
type Limit = readonly [why: string, matches: RegExp];

const TAKEN = 'code: (20[01]|409), really 422';
const UNUSED = 'DeviceClass|ResourceClaim|ResourceClaimTemplate|ResourceSlice|FlowSchema|PriorityLevelConfiguration';

const limit = (why: string, pattern: string): Limit => [why, new RegExp(pattern, 's')];

const anyOf = (words: string): string => `(${words.trim().split(/\s+/).join('|')})`;

const GATED =
  anyOf(`spec.*devices extendedResource perDeviceNodeSelection sharedCounters allocationTimestamp errorCode configSource status.config
  nodeAllocatableUpdatePeriodSeconds allocatedResourcesStatus terminatingReplicas podCertificate clusterTrustBundle`);

/** Where the real server's message puts the fault. */
const FINER =
  anyOf(`allowedTopologies forZones endpoints\\S*addresses scheduling.tolerations matchFields divisor windowsOptions hostProcess
  SecretRef volumeAttributesClassName inlineVolumeSpec spec.drivers spec.cidrs spec.usages externalID deprecationWarning
  additionalPrinterColumns openAPIV3Schema matchConstraints matchResources spec.metrics spec.behavior scaleTargetRef.apiVersion
  ipFamilies maxLimitRequestRatio metadata.generation clusterIPs readinessGates fsGroupPolicy volumeDevices generateName volumes\\S*\\.(fc|quobyte|scaleIO|storageos|iscsi|name)`);

export const LIMITS: readonly Limit[] = [
  limit(
    'The finer rules of devices, flow control and storage capacity',
    `^(${UNUSED}|CSIStorageCapacity|VolumeAttributesClass) .*${TAKEN}`,
  ),
  limit('Some finer rules of fields that the model never reads', `${TAKEN}.* is invalid: .*${FINER}`),
  limit('A CEL expression is not type-checked', `${TAKEN}.*compilation failed`),
  limit(
    'Most rules for a status, and the defaults in one',
    `^\\w+ status .*(${TAKEN}|body.status.(podIPs?|phase): )|acceptedNames|^(ServiceCIDR|FlowSchema) \\w+ \\w+.status: `,
  ),
  limit(
    'A node port or address is not refused for being taken, or out of range',
    '^Service .*(already allocated|duplicate nodePort|failed to allocate IP)',
  ),
  limit(
    'A field behind a feature gate that is off is kept',
    `${GATED}.*really nothing|^\\w+ \\w+ (Volume.image|DeviceRequest.exactly|ExactDeviceRequest.capacity|VolumeProjection.(podCertificate|clusterTrustBundle)|TypedObjectReference.namespace):|dataSourceRef.namespace`,
  ),
  limit(
    'Nobody is named as the requester of a certificate, and no FlowSchema gets a status',
    '^CertificateSigningRequest .*body\\S*spec.username|^FlowSchema .*body\\S*status.conditions',
  ),
  limit(
    'What autoscaling/v1 keeps in annotations is spelt as in v2',
    '^HorizontalPodAutoscaler .*annotations.autoscaling.alpha',
  ),
  limit(
    'A write never sets generation or selfLink, and a dry run refuses a new resourceVersion',
    'ObjectMeta.generation: body|body.metadata.selfLink|create ObjectMeta.resourceVersion: code: 500',
  ),
  limit(
    'A patch that changes apiVersion or kind is refused, and one that removes them is not',
    '(strategic|merge) \\w+.(apiVersion|kind): code',
  ),
  limit('An image with an impossible name is always pulled', 'imagePullPolicy: "Always", really "IfNotPresent"'),
  limit(
    'A Service has one address family, and an ExternalName keeps its traffic policy',
    'ServiceSpec.(ipFamilyPolicy|ipFamilies|internalTrafficPolicy): body',
  ),
  limit('A RuntimeClass that the input lacks is taken to exist', 'RuntimeClass "\\S+" not found'),
  limit(
    "A definition's schema is stored as it is sent, and the definition goes at once",
    '^CustomResourceDefinition .*(body\\S*openAPIV3Schema|body.kind|body.metadata.generation|about:)',
  ),
  limit('A list of Events at any version is not paged', '^Event list resourceVersion=0'),
  limit(
    'The model refuses a few senseless values that a real server takes',
    `(${anyOf('LimitRange\\S* EndpointPort.port flexVolume observedGeneration managedFields dataSourceRef')}.*code: 4\\d\\d|apply .*code: 500), really 20`,
  ),
  limit(
    'Whether a change to an empty struct or a dropped field counts as one, and the generations of a CSIDriver',
    `^(CSIDriver \\S+ \\S+|\\S+ \\S+ \\S*${anyOf('lifecycle extendedResourceName deprecatedTopology caBundle')}): body.metadata.generation|(lifecycle|windowsOptions|annotations): code: 200, really 422 .*Forbidden`,
  ),
  limit('An Event takes any finalizer in both of its groups', '^Event .*standard finalizer'),
  limit('A null that a JSON patch puts in a map is dropped', 'json .*: nothing, really ""'),
  limit(
    'Both refuse it, for different reasons',
    'code: [45]\\d\\d, really [45]\\d\\d|about: .*really " namespaces missing',
  ),
];

export function limitOf({ kind, about }: Case, difference: string, message = ''): string | undefined {
  const text = `${kind} ${about}: ${difference} ${message}`;
  return LIMITS.find(([, matches]) => matches.test(text))?.[0];
}
