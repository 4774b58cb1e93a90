// Services. Upstream: validateService in core/validation. The ranges of addresses and node ports are the cluster's
// own, so they are not checked.
import { hasNodePorts, isExternallyAccessible, type Service, type ServicePort } from '../../objects/service.ts';
import { checkProtocols, ipAddress, ipRange, portNumber } from './addresses.ts';
import {
  all,
  among,
  at,
  cached,
  distinct,
  each,
  type Errors,
  inRange,
  NONE,
  oneOf,
  refuse,
  required,
} from './errors.ts';
import { checkLabels } from './metadata.ts';
import { dnsLabel, dnsSubdomain, portName, qualifiedName } from './names.ts';

type Spec = Service['spec'] &
  Readonly<{
    clusterIPs?: readonly string[];
    ipFamilies?: readonly string[];
    ipFamilyPolicy?: string;
    sessionAffinity?: string;
    sessionAffinityConfig?: Readonly<{ clientIP?: Readonly<{ timeoutSeconds?: number }> }>;
    externalTrafficPolicy?: string;
    internalTrafficPolicy?: string;
    trafficDistribution?: string;
    healthCheckNodePort?: number;
    allocateLoadBalancerNodePorts?: boolean;
    loadBalancerSourceRanges?: readonly string[];
  }>;

function checkPorts({ type, clusterIP, ports }: Spec): Errors {
  const newName = distinct('name');
  const newPort = distinct('port');
  const newNodePort = distinct('node port');
  const checkPort = (each: ServicePort): Errors => {
    const { name, port, protocol, targetPort, nodePort } = each;
    return all(
      at('name', all(ports?.length === 1 ? NONE : required(name), dnsLabel(name), newName(name))),
      at('port', all(required(port), portNumber(port), newPort(`${port}/${protocol}`))),
      at('targetPort', typeof targetPort === 'string' ? portName(targetPort) : portNumber(targetPort)),
      at('nodePort', nodePort ? all(portNumber(nodePort), newNodePort(`${nodePort}/${protocol}`)) : NONE),
      refuse(!!nodePort && type === 'ClusterIP', 'nodePort', 'needs the type NodePort or LoadBalancer'),
      checkProtocols(each),
    );
  };
  return all(clusterIP === 'None' || type === 'ExternalName' ? NONE : required(ports), each(ports, checkPort));
}

function checkAddresses(spec: Spec): Errors {
  const { type, clusterIP, clusterIPs, externalName } = spec;
  const external = at('externalIPs', each(spec.externalIPs, ipAddress));
  if (type === 'ExternalName') {
    const host = externalName?.replace(/\.$/, '');
    return all(
      at('externalName', all(required(host), dnsSubdomain(host))),
      refuse(!!clusterIP || !!clusterIPs?.length, 'clusterIP', 'may not be set for an ExternalName Service'),
      refuse(!!spec.ipFamilies?.length, 'ipFamilies', 'may not be set for an ExternalName Service'),
      refuse(spec.ipFamilyPolicy !== undefined, 'ipFamilyPolicy', 'may not be set for an ExternalName Service'),
      external,
    );
  }
  const newFamily = distinct('family');
  const own = (address: string | undefined): Errors => (address === 'None' ? NONE : ipAddress(address));
  return all(
    refuse(clusterIP === 'None' && hasNodePorts(spec), 'clusterIP', `may not be None for a ${type} Service`),
    at('clusterIP', clusterIP ? own(clusterIP) : NONE),
    at('clusterIPs', each(clusterIPs, own)),
    refuse(clusterIPs && clusterIPs[0] !== clusterIP, 'clusterIPs', 'must begin with clusterIP'),
    at(
      'ipFamilies',
      each(spec.ipFamilies, (family) => all(among(family, 'IPv4', 'IPv6'), newFamily(family))),
    ),
    refuse(
      spec.ipFamilyPolicy === 'SingleStack' && (spec.ipFamilies?.length ?? 0) > 1,
      'ipFamilyPolicy',
      'may not be SingleStack with two ipFamilies',
    ),
    at('ipFamilyPolicy', among(spec.ipFamilyPolicy, 'SingleStack', 'PreferDualStack', 'RequireDualStack')),
    external,
  );
}

function checkTraffic(spec: Spec): Errors {
  const { type, externalTrafficPolicy, healthCheckNodePort, loadBalancerSourceRanges: ranges } = spec;
  const forBalancer = (field: string, isSet: boolean): Errors =>
    refuse(isSet && type !== 'LoadBalancer', field, 'needs the type LoadBalancer');
  return all(
    at('sessionAffinity', oneOf(spec.sessionAffinity, 'None', 'ClientIP')),
    at(
      'sessionAffinityConfig.clientIP.timeoutSeconds',
      inRange(spec.sessionAffinityConfig?.clientIP?.timeoutSeconds, 1, 86400),
    ),
    at('externalTrafficPolicy', oneOf(externalTrafficPolicy, 'Cluster', 'Local')),
    refuse(
      !!externalTrafficPolicy && !isExternallyAccessible(spec),
      'externalTrafficPolicy',
      'needs externalIPs, or the type NodePort or LoadBalancer',
    ),
    at('internalTrafficPolicy', among(spec.internalTrafficPolicy, 'Cluster', 'Local')),
    at('trafficDistribution', among(spec.trafficDistribution, 'PreferClose', 'PreferSameZone', 'PreferSameNode')),
    at('healthCheckNodePort', portNumber(healthCheckNodePort || undefined)),
    refuse(
      !!healthCheckNodePort && (type !== 'LoadBalancer' || externalTrafficPolicy !== 'Local'),
      'healthCheckNodePort',
      'needs the type LoadBalancer, and externalTrafficPolicy Local',
    ),
    forBalancer('allocateLoadBalancerNodePorts', spec.allocateLoadBalancerNodePorts !== undefined),
    forBalancer('loadBalancerClass', spec.loadBalancerClass !== undefined),
    at('loadBalancerClass', spec.loadBalancerClass === undefined ? NONE : qualifiedName(spec.loadBalancerClass)),
    forBalancer('loadBalancerSourceRanges', !!ranges?.length),
    at('loadBalancerSourceRanges', each(ranges, ipRange)),
  );
}

const checkSpec = cached((spec: Spec) =>
  all(
    at('type', oneOf(spec.type, 'ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName')),
    at('selector', checkLabels(spec.selector)),
    checkAddresses(spec),
    at('ports', checkPorts(spec)),
    checkTraffic(spec),
  ),
);

export function checkService({ spec }: Service): Errors {
  return at('spec', spec ? checkSpec(spec) : required(undefined));
}

export function checkServiceUpdate(next: Service, previous: Service): Errors {
  const isChanged = (read: (spec: Spec) => unknown): boolean => {
    const [now, old] = [read(next.spec ?? {}), read(previous.spec)];
    return !!now && !!old && now !== old;
  };
  const staysBalancer = next.spec?.type === 'LoadBalancer' && previous.spec.type === 'LoadBalancer';
  const changesClass = staysBalancer && next.spec.loadBalancerClass !== previous.spec.loadBalancerClass;
  return all(
    checkService(next),
    refuse(
      isChanged((spec) => spec.clusterIP),
      'spec.clusterIP',
      'may not change once set',
    ),
    refuse(
      previous.spec.clusterIP !== 'None' && isChanged(({ ipFamilies }) => ipFamilies?.[0]),
      'spec.ipFamilies',
      'may not change its first once set',
    ),
    refuse(
      isChanged((spec) => spec.healthCheckNodePort),
      'spec.healthCheckNodePort',
      'field is immutable',
    ),
    refuse(changesClass, 'spec.loadBalancerClass', 'may not change once set'),
  );
}

/** An address and a node port each belong to one Service. */
export function checkAllocations({ spec }: Service, others: readonly Service[]): Errors {
  const { clusterIP, ports, healthCheckNodePort }: Spec = spec ?? {};
  const specs: Spec[] = others.map((other) => other.spec);
  const taken = specs.flatMap((other) => [
    other.healthCheckNodePort,
    ...(other.ports ?? []).map(({ nodePort }) => nodePort),
  ]);
  const checkPort = (field: string, port: number | undefined): Errors =>
    refuse(!!port && taken.includes(port), field, 'provided port is already allocated');
  return at(
    'spec',
    all(
      refuse(
        !!clusterIP && clusterIP !== 'None' && specs.some((other) => other.clusterIP === clusterIP),
        'clusterIPs',
        `failed to allocate IP ${clusterIP}: provided IP is already allocated`,
      ),
      at(
        'ports',
        each(ports, ({ nodePort }) => checkPort('nodePort', nodePort)),
      ),
      checkPort('healthCheckNodePort', healthCheckNodePort),
    ),
  );
}
