// The finer rules of all that is no pod: metadata, storage, networking, and the kinds that are only stored.
import type { Json } from '../../../objects/edit.ts';
import type { LabelSelector } from '../../../objects/selectors.ts';
import type { PersistentVolumeClaim } from '../../../objects/storage.ts';
import { checkClaim } from '../../persistent-volume-claim.ts';
import { ipAddress, ipRange, portNumber } from '../addresses.ts';
import { all, among, at, type Errors, fail, NONE, refuse } from '../errors.ts';
import { checkAnnotations, checkLabels, checkSelector } from '../metadata.ts';
import { dnsLabel, dnsSubdomain, labelText, pathSegment, qualifiedName } from '../names.ts';
import { between, domainPath, driverName, exactlyOne, needs, type Rule, stated } from './rule.ts';

/** The metadata of a template for a claim takes only labels and annotations. */
function checkTemplateMetadata({ labels, annotations, ...others }: Json): Errors {
  const stray = Object.keys(others).find((field) => others[field] && field !== 'creationTimestamp');
  return all(
    at('labels', checkLabels(labels as never)),
    at('annotations', checkAnnotations(annotations as never)),
    refuse(!!stray, [stray ?? ''], 'may not be set'),
  );
}

const truth = (status: string): Errors => among(status, 'True', 'False', 'Unknown');

function checkBalancer({ ip, hostname, ipMode }: Json): Errors {
  return all(
    ip ? at('ip', ipAddress(String(ip))) : refuse(ipMode !== undefined, 'ipMode', 'may not be set without ip'),
    hostname
      ? at(
          'hostname',
          ipAddress(String(hostname)).length === 0 ? fail('must be a DNS name') : dnsSubdomain(String(hostname)),
        )
      : NONE,
  );
}

export const OTHER_RULES: readonly Rule[] = [
  [(selector: LabelSelector) => checkSelector(selector), 'LabelSelector'],
  [needs('type', 'status', 'reason', 'lastTransitionTime'), 'Condition'],
  [qualifiedName, 'Condition.type CSINodeDriver.topologyKeys'],
  [truth, 'Condition.status APIServiceCondition.status CertificateSigningRequestCondition.status'],
  [domainPath, 'JobSpec.managedBy CertificateSigningRequestSpec.signerName'],
  [pathSegment, 'MetricIdentifier.name ParentReference.resource ParentReference.name ParentReference.namespace'],
  [
    ({ kind, name }: Json) => all(at('kind', pathSegment(kind as string)), at('name', pathSegment(name as string))),
    'autoscaling.v2.CrossVersionObjectReference',
  ],
  [
    between(0),
    'autoscaling.v2.HorizontalPodAutoscalerStatus.currentReplicas autoscaling.v2.HorizontalPodAutoscalerStatus.desiredReplicas',
  ],
  [between(0), 'ControllerRevision.revision VolumeNodeResources.count'],
  [needs('data'), 'ControllerRevision'],
  [(strategy: string) => among(strategy, 'None', 'Webhook'), 'CustomResourceConversion.strategy'],

  [(spec: PersistentVolumeClaim['spec']) => checkClaim(spec), 'PersistentVolumeClaimTemplate.spec'],
  [needs('spec'), 'PersistentVolumeClaimTemplate'],
  [checkTemplateMetadata, 'PersistentVolumeClaimTemplate.metadata ResourceClaimTemplateSpec.metadata'],
  [
    dnsSubdomain,
    'PersistentVolumeClaimSpec.volumeAttributesClassName VolumeAttachmentSpec.nodeName ValidatingAdmissionPolicyBindingSpec.policyName ParentReference.group',
  ],
  [
    stated(dnsSubdomain),
    'PersistentVolumeSpec.volumeAttributesClassName VolumeAttachmentSource.persistentVolumeName CSIStorageCapacity.storageClassName',
  ],
  [exactlyOne('persistentVolumeName', 'inlineVolumeSpec'), 'VolumeAttachmentSource'],
  [
    driverName,
    'VolumeAttachmentSpec.attacher CSINodeDriver.name VolumeAttributesClass.driverName ResourceSliceSpec.driver OpaqueDeviceConfiguration.driver',
  ],
  [needs('name', 'nodeID'), 'CSINodeDriver'],
  [(mode: string) => among(mode, 'Persistent', 'Ephemeral'), 'CSIDriverSpec.volumeLifecycleModes'],
  [(policy: string) => among(policy, 'File', 'None', 'ReadWriteOnceWithFSType'), 'CSIDriverSpec.fsGroupPolicy'],
  [between(600, 2 ** 32), 'storage.v1.TokenRequest.expirationSeconds CertificateSigningRequestSpec.expirationSeconds'],
  [needs('storageClassName'), 'CSIStorageCapacity'],
  [needs('driverName', 'parameters'), 'VolumeAttributesClass'],

  [ipAddress, 'ServiceSpec.externalIPs PodIP.ip HostIP.ip'],
  [ipRange, 'NodeSpec.podCIDR NodeSpec.podCIDRs ServiceCIDRSpec.cidrs'],
  [checkBalancer, 'LoadBalancerIngress'],
  [stated(dnsLabel), 'Endpoint.hostname'],
  [stated(dnsSubdomain), 'Endpoint.nodeName EndpointAddress.nodeName ForNode.name ResourceSliceSpec.nodeName'],
  [labelText, 'ForZone.name'],
  [
    needs('name'),
    'ForNode PriorityLevelConfigurationReference UserSubject GroupSubject Device DeviceRequest DeviceSubRequest ResourcePool',
  ],
  [needs('cidrs'), 'ServiceCIDRSpec'],
  [needs('parentRef'), 'IPAddressSpec'],
  [needs('resource', 'name'), 'ParentReference'],

  [needs('request', 'signerName', 'usages'), 'CertificateSigningRequestSpec'],
  [needs('namespace', 'name'), 'apiregistration.v1.ServiceReference'],
  [portNumber, 'apiregistration.v1.ServiceReference.port'],
  [between(1, 20_000), 'APIServiceSpec.groupPriorityMinimum'],
  [between(1, 1000), 'APIServiceSpec.versionPriority'],
  [dnsLabel, 'Device.name DeviceRequest.name DeviceSubRequest.name'],
  [exactlyOne('exactly', 'firstAvailable'), 'DeviceRequest'],
  [needs('deviceClassName'), 'ExactDeviceRequest DeviceSubRequest'],
  [dnsSubdomain, 'ExactDeviceRequest.deviceClassName DeviceSubRequest.deviceClassName'],
  [
    (mode: string) => among(mode, 'All', 'ExactCount'),
    'ExactDeviceRequest.allocationMode DeviceSubRequest.allocationMode',
  ],
  [needs('cel'), 'DeviceSelector'],
];
