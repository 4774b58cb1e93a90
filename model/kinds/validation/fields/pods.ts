// The finer rules of pods and their volumes. Upstream: pkg/apis/core/validation.
import type { Json } from '../../../objects/edit.ts';
import { parseQuantity, type Quantity } from '../../../objects/quantity.ts';
import { ipAddress } from '../addresses.ts';
import { isDataKey } from '../data.ts';
import {
  all,
  among,
  at,
  distinct,
  each,
  type Errors,
  fail,
  inRange,
  NONE,
  quote,
  refuse,
  required,
} from '../errors.ts';
import { dnsLabel, dnsSubdomain, qualifiedName } from '../names.ts';
import { checkResources } from '../resources.ts';
import {
  between,
  driverName,
  exactlyOne,
  forbidden,
  matching,
  needs,
  noBacksteps,
  relativePath,
  type Rule,
  stated,
} from './rule.ts';

type Named = Readonly<{ name?: string }>;
type Hook = Readonly<{ sleep?: Readonly<{ seconds?: number }> }>;
type Mount = Named &
  Readonly<{
    mountPath?: string;
    mountPropagation?: string;
    subPath?: string;
    subPathExpr?: string;
    readOnly?: boolean;
    recursiveReadOnly?: string;
  }>;
type Security = Readonly<{
  privileged?: boolean;
  procMount?: string;
  allowPrivilegeEscalation?: boolean;
  capabilities?: Readonly<{ add?: readonly string[] }>;
}>;

interface Container {
  readonly lifecycle?: Readonly<{ postStart?: Hook; preStop?: Hook }>;
  readonly readinessProbe?: Json;
  readonly resources?: Readonly<{ claims?: readonly Named[] }>;
  readonly resizePolicy?: readonly Readonly<{ resourceName?: string }>[];
  readonly securityContext?: Security;
  readonly volumeMounts?: readonly Mount[];
  readonly volumeDevices?: readonly (Named & Readonly<{ devicePath?: string }>)[];
}

interface Spec extends Json {
  readonly containers?: readonly Container[];
  readonly initContainers?: readonly Container[];
  readonly volumes?: readonly (Named & Json)[];
  readonly resourceClaims?: readonly Named[];
  readonly schedulingGates?: readonly Named[];
  readonly terminationGracePeriodSeconds?: number;
  readonly dnsConfig?: Readonly<{ nameservers?: readonly string[] }>;
  readonly resources?: Readonly<{ requests?: Json; limits?: Json; claims?: readonly Named[] }>;
}

function checkInPod(container: Container, spec: Spec): Errors {
  const { terminationGracePeriodSeconds: grace = 30, volumes = [], resourceClaims = [], hostUsers } = spec;
  const checkHook = (hook: 'postStart' | 'preStop'): Errors => {
    const { seconds = 0 } = container.lifecycle?.[hook]?.sleep ?? {};
    const message = `must be non-negative and less than terminationGracePeriodSeconds (${grace})`;
    return refuse(seconds < 0 || seconds > Math.max(grace, 0), `lifecycle.${hook}.sleep`, message);
  };
  // One that the template lacks may come from a StatefulSet's claims.
  const isOther = (name: string | undefined): boolean =>
    volumes.some((volume) => volume.name === name && !volume.persistentVolumeClaim && !volume.ephemeral);
  return all(
    checkHook('postStart'),
    checkHook('preStop'),
    at(
      'volumeDevices',
      each(container.volumeDevices, ({ name }) => refuse(isOther(name), 'name', 'must be the volume of a claim')),
    ),
    refuse(
      hostUsers === false && !!container.volumeDevices?.length,
      'volumeDevices',
      'may not be set when hostUsers is false',
    ),
    refuse(
      hostUsers !== false && container.securityContext?.procMount === 'Unmasked',
      'securityContext.procMount',
      'needs hostUsers: false',
    ),
    at(
      'resources.claims',
      each(container.resources?.claims, ({ name }) =>
        resourceClaims.some((claim) => claim.name === name)
          ? NONE
          : fail(`the pod has no resource claim named ${quote(name)}`),
      ),
    ),
  );
}

function checkPodSpec(spec: Spec): Errors {
  const newGate = distinct('gate');
  const newClaim = distinct('claim name');
  const podLevel = Object.keys({ ...spec.resources?.requests, ...spec.resources?.limits });
  return all(
    at(
      'containers',
      each(spec.containers, (container) => checkInPod(container, spec)),
    ),
    at(
      'initContainers',
      each(spec.initContainers, (container) => checkInPod(container, spec)),
    ),
    at(
      'schedulingGates',
      each(spec.schedulingGates, ({ name }) => all(qualifiedName(name), newGate(name))),
    ),
    at(
      'resourceClaims',
      each(spec.resourceClaims, ({ name }) => at('name', newClaim(name))),
    ),
    refuse(
      spec.dnsPolicy === 'None' && !spec.dnsConfig?.nameservers?.length,
      'dnsConfig.nameservers',
      'is required when dnsPolicy is None',
    ),
    refuse(
      !!spec.hostPID && !!spec.shareProcessNamespace,
      'shareProcessNamespace',
      'cannot be true together with hostPID',
    ),
    ...['hostNetwork', 'hostPID', 'hostIPC'].map((field) =>
      refuse(spec.hostUsers === false && !!spec[field], field, 'may not be set when hostUsers is false'),
    ),
    refuse(
      podLevel.some((name) => !/^(cpu|memory|hugepages-.+)$/.test(name)),
      'resources',
      'takes only cpu, memory and huge pages',
    ),
    refuse(!!spec.resources?.claims?.length, 'resources.claims', 'may not be set for the whole pod'),
  );
}

function checkContainer({
  readinessProbe,
  resizePolicy,
  securityContext,
  volumeMounts = [],
  volumeDevices,
}: Container): Errors {
  const newResource = distinct('resource');
  const newDevice = distinct('device');
  return all(
    refuse(
      readinessProbe?.terminationGracePeriodSeconds !== undefined,
      'readinessProbe.terminationGracePeriodSeconds',
      'may not be set on a readiness probe',
    ),
    at(
      'resizePolicy',
      each(resizePolicy, ({ resourceName }) => newResource(resourceName)),
    ),
    at(
      'volumeMounts',
      each(volumeMounts, ({ mountPropagation }) =>
        refuse(
          mountPropagation === 'Bidirectional' && !securityContext?.privileged,
          'mountPropagation',
          'may not be Bidirectional unless the container is privileged',
        ),
      ),
    ),
    at(
      'volumeDevices',
      each(volumeDevices, ({ name, devicePath }) =>
        all(
          at('name', newDevice(name)),
          refuse(
            volumeMounts.some((mount) => mount.name === name || mount.mountPath === devicePath),
            [],
            'must not be among the volumeMounts too',
          ),
        ),
      ),
    ),
  );
}

function checkMount({
  subPath,
  subPathExpr,
  readOnly,
  recursiveReadOnly = 'Disabled',
  mountPropagation = 'None',
}: Mount): Errors {
  return all(
    refuse(!!subPath && !!subPathExpr, 'subPathExpr', 'may not be set beside subPath'),
    at('recursiveReadOnly', among(recursiveReadOnly, 'Disabled', 'IfPossible', 'Enabled')),
    refuse(
      recursiveReadOnly !== 'Disabled' && (!readOnly || mountPropagation !== 'None'),
      'recursiveReadOnly',
      'needs readOnly, and no mountPropagation',
    ),
  );
}

function checkProfile({ type, localhostProfile }: Json): Errors {
  if (type === 'Localhost') return at('localhostProfile', localhostProfile === undefined ? required(undefined) : NONE);
  return all(
    at('type', required(type)),
    refuse(localhostProfile !== undefined, 'localhostProfile', 'may not be set unless the type is Localhost'),
  );
}

const checkEscalation = ({ allowPrivilegeEscalation, capabilities }: Security): Errors =>
  refuse(
    allowPrivilegeEscalation === false && capabilities?.add?.includes('CAP_SYS_ADMIN'),
    'allowPrivilegeEscalation',
    'cannot be false with CAP_SYS_ADMIN',
  );

const filePath = (path: string): Errors =>
  path.startsWith('..') ? fail(`must not start with '..'`) : relativePath(path);
const atMost =
  (count: number) =>
  (list: Json): Errors =>
    refuse(Object.keys(list).length > count, [], `may hold only ${count}`);

const checkFileField = ({ fieldRef }: Json): Errors =>
  fieldRef === undefined
    ? NONE
    : at(
        'fieldRef.fieldPath',
        matching(
          /^metadata\.(name|namespace|uid|(labels|annotations)(\['.+'\])?)$/,
          'be a field of the metadata',
        )(String((fieldRef as Json).fieldPath)),
      );

const checkSpread = ({ labelSelector, matchLabelKeys }: Json): Errors =>
  refuse(
    !labelSelector && Array.isArray(matchLabelKeys) && matchLabelKeys.length > 0,
    'matchLabelKeys',
    'may not be set without a labelSelector',
  );

export const POD_RULES: readonly Rule[] = [
  [checkPodSpec, 'PodSpec'],
  [forbidden('but through its own subresource'), 'PodSpec.ephemeralContainers'],
  [(limits: Json) => checkResources({ limits } as never), 'PodSpec.overhead Overhead.podFixed'],
  [
    stated(dnsSubdomain),
    'PodSpec.runtimeClassName PodResourceClaim.resourceClaimName PodResourceClaim.resourceClaimTemplateName HostAlias.hostnames',
  ],
  [
    needs('name'),
    'PodOS PodDNSConfigOption PodResourceClaim Sysctl HTTPHeader ConfigMapEnvSource SecretEnvSource ConfigMapProjection SecretProjection',
  ],
  [(name: string) => among(name, 'linux', 'windows'), 'PodOS.name'],
  [exactlyOne('resourceClaimName', 'resourceClaimTemplateName'), 'PodResourceClaim'],
  [dnsLabel, 'PodResourceClaim.name core.v1.ResourceClaim.request'],
  [needs('conditionType'), 'PodReadinessGate'],
  [
    qualifiedName,
    'PodReadinessGate.conditionType TopologySpreadConstraint.matchLabelKeys PodAffinityTerm.matchLabelKeys PodAffinityTerm.mismatchLabelKeys',
  ],
  [checkSpread, 'TopologySpreadConstraint PodAffinityTerm'],
  [stated(dnsLabel), 'PodAffinityTerm.namespaces'],
  [needs('ip'), 'HostAlias'],
  [ipAddress, 'HostAlias.ip PodDNSConfig.nameservers'],
  [({ nameservers = [] }: Json) => at('nameservers', atMost(3)(nameservers as Json)), 'PodDNSConfig'],
  [
    (domain: string) => (domain === '.' ? NONE : stated(dnsSubdomain)(domain.replace(/\.$/, '').replaceAll('_', 'a'))),
    'PodDNSConfig.searches',
  ],

  [checkContainer, 'Container'],
  [between(1), 'Probe.terminationGracePeriodSeconds'],
  [matching(/^[-A-Za-z0-9]+$/, "hold only letters, digits and '-'"), 'HTTPHeader.name'],
  [needs('resourceName', 'restartPolicy'), 'ContainerResizePolicy'],
  [(name: string) => among(name, 'cpu', 'memory'), 'ContainerResizePolicy.resourceName'],
  [(policy: string) => among(policy, 'NotRequired', 'RestartContainer'), 'ContainerResizePolicy.restartPolicy'],
  [exactlyOne('configMapRef', 'secretRef'), 'EnvFromSource'],
  [matching(/^[ -<>-~]+$/, "hold only printable ASCII but '='"), 'EnvFromSource.prefix EnvVar.name'],
  [dnsSubdomain, 'ConfigMapKeySelector.name SecretKeySelector.name'],
  [(name: string) => dnsSubdomain(name.replace(/-$/, 'a')), 'ConfigMapEnvSource.name SecretEnvSource.name'],
  [
    (key: string) => refuse(!isDataKey(key), [], "must hold only letters, digits, '-', '_' and '.'"),
    'ConfigMapKeySelector.key SecretKeySelector.key',
  ],
  [(version: string) => among(version, 'v1'), 'ObjectFieldSelector.apiVersion'],
  [needs('resource'), 'ResourceFieldSelector'],
  [
    matching(
      /^(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.+)$/,
      'be such as limits.cpu or requests.memory',
    ),
    'ResourceFieldSelector.resource',
  ],

  [checkEscalation, 'SecurityContext'],
  [checkProfile, 'SeccompProfile AppArmorProfile'],
  [
    relativePath,
    'SeccompProfile.localhostProfile VolumeMount.subPath VolumeMount.subPathExpr GitRepoVolumeSource.directory',
  ],
  [between(0, 2 ** 31 - 1), 'PodSecurityContext.supplementalGroups'],
  [(policy: string) => among(policy, 'Recursive', 'MountOption'), 'PodSecurityContext.seLinuxChangePolicy'],
  [
    matching(
      /^(?=.{1,253}$)([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$/,
      'be the name of a sysctl',
    ),
    'Sysctl.name',
  ],

  [checkMount, 'VolumeMount'],
  [needs('name', 'devicePath'), 'VolumeDevice'],
  [noBacksteps, 'VolumeDevice.devicePath HostPathVolumeSource.path LocalVolumeSource.path'],
  [
    (size: Quantity) => refuse((parseQuantity(size, 3) ?? 0n) < 0n, [], 'must not be negative'),
    'EmptyDirVolumeSource.sizeLimit',
  ],
  [
    (mode: number) =>
      inRange(mode, 0, 0o777).length > 0 ? fail(`must be from 0 to 511, which is 0777 in octal, not ${mode}`) : NONE,
    `KeyToPath.mode DownwardAPIVolumeFile.mode ConfigMapVolumeSource.defaultMode SecretVolumeSource.defaultMode
      DownwardAPIVolumeSource.defaultMode ProjectedVolumeSource.defaultMode`,
  ],
  [needs('key', 'path'), 'KeyToPath'],
  [needs('path'), 'DownwardAPIVolumeFile ServiceAccountTokenProjection'],
  [filePath, 'KeyToPath.path DownwardAPIVolumeFile.path ServiceAccountTokenProjection.path'],
  [exactlyOne('fieldRef', 'resourceFieldRef'), 'DownwardAPIVolumeFile'],
  [checkFileField, 'DownwardAPIVolumeFile'],
  [
    ({ clusterTrustBundle: _bundle, podCertificate: _gated, ...sources }: Json) => atMost(1)(sources),
    'VolumeProjection',
  ],
  [between(600, 2 ** 32), 'ServiceAccountTokenProjection.expirationSeconds'],
  [needs('volumeClaimTemplate'), 'EphemeralVolumeSource'],
  [needs('server', 'path'), 'NFSVolumeSource'],
  [matching(/^\//, 'be an absolute path'), 'NFSVolumeSource.path'],
  [driverName, 'CSIVolumeSource.driver'],
];
