// The finer rules of pods and their containers. Upstream: pkg/apis/core/validation.
import { canonicalQuantity } from '../../../objects/canonical-quantity.ts';
import type { Json } from '../../../objects/edit.ts';
import type { Quantity } from '../../../objects/quantity.ts';
import { ipAddress } from '../addresses.ts';
import { isDataKey } from '../data.ts';
import { all, at, each, type Errors, fail, NONE, quote, refuse } from '../errors.ts';
import { dnsLabel, dnsSubdomain, qualifiedName, stated } from '../names.ts';
import { checkResources } from '../resources.ts';
import { anyOf, between, exactlyOne, forbidden, matching, needs, type Rule, unique } from './rule.ts';
import type { Mount } from './volumes.ts';

type Named = Readonly<{ name?: string }>;
type Dns = Readonly<{ nameservers?: readonly string[] }>;
type Hook = Readonly<{ sleep?: Readonly<{ seconds?: number }> }>;
interface Container {
  readonly lifecycle?: Readonly<{ postStart?: Hook; preStop?: Hook }>;
  readonly readinessProbe?: Json;
  readonly resources?: Readonly<{ claims?: readonly Named[] }>;
  readonly securityContext?: Readonly<{ privileged?: boolean; procMount?: string }>;
  readonly volumeMounts?: readonly Mount[];
  readonly volumeDevices?: readonly (Named & Readonly<{ devicePath?: string }>)[];
}

interface Spec extends Json {
  readonly containers?: readonly Container[];
  readonly initContainers?: readonly Container[];
  readonly volumes?: readonly (Named & Json)[];
  readonly resourceClaims?: readonly Named[];
  readonly terminationGracePeriodSeconds?: number;
  readonly dnsConfig?: Dns;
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

function checkContainer({ readinessProbe, securityContext, volumeMounts = [], volumeDevices }: Container): Errors {
  return all(
    refuse(
      readinessProbe?.terminationGracePeriodSeconds !== undefined,
      'readinessProbe.terminationGracePeriodSeconds',
      'may not be set on a readiness probe',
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
        refuse(
          volumeMounts.some((mount) => mount.name === name || mount.mountPath === devicePath),
          [],
          'must not be among the volumeMounts too',
        ),
      ),
    ),
  );
}

function checkDivisor({ resource, divisor = 0 }: Readonly<{ resource?: string; divisor?: Quantity }>): Errors {
  const allowed = resource?.endsWith('.cpu') ? /^(0|1m?)$/ : /^(0|1([kMGTPE]|[KMGTPE]i)?)$/;
  return refuse(
    !allowed.test(String(canonicalQuantity(divisor))),
    'divisor',
    'must be one unit, such as 1m of cpu or 1Mi of memory',
  );
}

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
  [anyOf('linux', 'windows'), 'PodOS.name'],
  [exactlyOne('resourceClaimName', 'resourceClaimTemplateName'), 'PodResourceClaim'],
  [dnsLabel, 'PodResourceClaim.name core.v1.ResourceClaim.request'],
  [needs('name'), 'PodSchedulingGate'],
  [unique('schedulingGates', 'name'), 'PodSpec'],
  [unique('resourceClaims', 'name'), 'PodSpec'],
  [needs('conditionType'), 'PodReadinessGate'],
  [qualifiedName, 'PodReadinessGate.conditionType PodSchedulingGate.name'],
  [stated(dnsLabel), 'PodAffinityTerm.namespaces'],
  [needs('ip'), 'HostAlias'],
  [ipAddress, 'HostAlias.ip PodDNSConfig.nameservers'],
  [({ nameservers = [] }: Dns) => refuse(nameservers.length > 3, 'nameservers', 'may hold only 3'), 'PodDNSConfig'],
  [
    (domain: string) => (domain === '.' ? NONE : stated(dnsSubdomain)(domain.replace(/\.$/, '').replaceAll('_', 'a'))),
    'PodDNSConfig.searches',
  ],

  [checkContainer, 'Container'],
  [unique('resizePolicy', 'resourceName'), 'Container'],
  [unique('volumeDevices', 'name'), 'Container'],
  [unique('volumeDevices', 'devicePath'), 'Container'],
  [unique('claims'), 'ResourceRequirements'],
  [between(1), 'Probe.terminationGracePeriodSeconds'],
  [matching(/^[-A-Za-z0-9]+$/, "hold only letters, digits and '-'"), 'HTTPHeader.name'],
  [needs('resourceName', 'restartPolicy'), 'ContainerResizePolicy'],
  [anyOf('cpu', 'memory'), 'ContainerResizePolicy.resourceName'],
  [anyOf('NotRequired', 'RestartContainer'), 'ContainerResizePolicy.restartPolicy'],
  [exactlyOne('configMapRef', 'secretRef'), 'EnvFromSource'],
  [matching(/^[ -<>-~]+$/, "hold only printable ASCII but '='"), 'EnvFromSource.prefix EnvVar.name'],
  [dnsSubdomain, 'ConfigMapKeySelector.name SecretKeySelector.name'],
  [(name: string) => dnsSubdomain(name.replace(/-$/, 'a')), 'ConfigMapEnvSource.name SecretEnvSource.name'],
  [
    (key: string) => refuse(!isDataKey(key), [], "must hold only letters, digits, '-', '_' and '.'"),
    'ConfigMapKeySelector.key SecretKeySelector.key',
  ],
  [anyOf('v1'), 'ObjectFieldSelector.apiVersion'],
  [needs('resource'), 'ResourceFieldSelector'],
  [
    matching(
      /^(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.+)$/,
      'be such as limits.cpu or requests.memory',
    ),
    'ResourceFieldSelector.resource',
  ],
  [checkDivisor, 'ResourceFieldSelector'],

  [stated(dnsSubdomain), 'PodStatus.nominatedNodeName PodResourceClaimStatus.resourceClaimName'],
  [between(0), 'PodStatus.observedGeneration PodCondition.observedGeneration'],
  [needs('ip'), 'PodIP HostIP'],
  [ipAddress, 'PodIP.ip HostIP.ip'],
  [({ type }: Json) => at('type', qualifiedName(type as string)), 'PodCondition'],
];
