// Services: their defaults, and the address and node ports that they are given, in a cluster with IPv4 only.
// Upstream: pkg/registry/core/service. An address here follows from the name, where upstream's is random.
import { hashText } from '../../objects/equality.ts';
import { memoize } from '../../objects/memo.ts';
import { type ApiObject, keyOf } from '../../objects/meta.ts';
import { fieldSet, fill, isEmpty, isRecord, type Json, omitEmpty, withFields, withinEach } from '../edit.ts';
import {
  all,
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
} from '../validation/errors.ts';
import type { Strategy } from './strategy.ts';

type Port = Readonly<{ name?: string; port?: number; protocol?: string; nodePort?: number }>;
type ServiceSpec = Json & Readonly<{ type?: string; clusterIP?: string; ports?: readonly Port[] }>;

const OMITTED = fieldSet('ports selector clusterIP clusterIPs externalIPs publishNotReadyAddresses');
const OMITTED_IN_PORT = fieldSet('name targetPort nodePort');
const STATUS = Object.freeze({ loadBalancer: Object.freeze({}) });

const specOf = (service: ApiObject): ServiceSpec => (service.spec ?? {}) as ServiceSpec;
const hasNodePorts = ({ type }: ServiceSpec): boolean => type === 'NodePort' || type === 'LoadBalancer';

export const serviceSpec = memoize((given: Json): Json => {
  const spec: ServiceSpec = fill(omitEmpty(given, OMITTED), { type: 'ClusterIP', sessionAffinity: 'None' });
  const ported = withinEach(spec, 'ports', (port) =>
    fill(omitEmpty(port, OMITTED_IN_PORT), { protocol: 'TCP', targetPort: port.port }),
  );
  const sticky = spec.sessionAffinity === 'ClientIP';
  const sessionAffinityConfig = sticky
    ? (spec.sessionAffinityConfig ?? { clientIP: { timeoutSeconds: 10800 } })
    : undefined;
  return fill(withFields(ported, { sessionAffinityConfig }), {
    externalTrafficPolicy: hasNodePorts(spec) || spec.externalIPs ? 'Cluster' : undefined,
    internalTrafficPolicy: spec.type === 'ExternalName' ? undefined : 'Cluster',
    allocateLoadBalancerNodePorts: spec.type === 'LoadBalancer' ? true : undefined,
  });
});

/** What was allocated stays when an update leaves it out, and goes when the new type has no use for it. */
function allocated(service: ApiObject, previous: ServiceSpec = {}): ApiObject {
  let spec = specOf(service);
  const hash = hashText(keyOf(service));
  const dropKept = (...fields: string[]): void => {
    for (const field of fields)
      if (String(spec[field]) === String(previous[field])) spec = withFields(spec, { [field]: undefined });
  };
  if (spec.type === 'ExternalName') {
    dropKept('clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy', 'internalTrafficPolicy');
  } else {
    const clusterIP =
      spec.clusterIP ??
      previous.clusterIP ??
      `10.${96 + (hash % 16)}.${(hash >>> 8) % 256}.${1 + ((hash >>> 16) % 254)}`;
    const dual = clusterIP === 'None' && isEmpty(spec.selector);
    spec = fill(spec, {
      clusterIP,
      clusterIPs: [clusterIP],
      ipFamilies: previous.ipFamilies ?? (dual ? ['IPv4', 'IPv6'] : ['IPv4']),
      ipFamilyPolicy: previous.ipFamilyPolicy ?? (dual ? 'RequireDualStack' : 'SingleStack'),
    });
  }
  if (spec.type !== 'LoadBalancer') dropKept('allocateLoadBalancerNodePorts');
  if (hasNodePorts(spec) && spec.allocateLoadBalancerNodePorts !== false) {
    spec = withinEach(spec, 'ports', (port) => {
      const kept = previous.ports?.find(({ name }) => name === port.name)?.nodePort;
      return fill(port, { nodePort: kept ?? 30000 + (hashText(String(port.port), hash) % 2768) });
    });
  } else if (hasNodePorts(previous) && !hasNodePorts(spec)) {
    if (!spec.externalIPs) dropKept('externalTrafficPolicy');
    spec = withinEach(spec, 'ports', (port) => withFields(port, { nodePort: undefined }));
  }
  return withFields(service, { spec });
}

export const serviceStrategy: Strategy = {
  createsOnUpdate: true,
  initialStatus: () => STATUS,
  prepareForCreate: (service) => allocated(service),
  prepareForUpdate: (next, previous) => (next.spec === previous.spec ? next : allocated(next, specOf(previous))),
};

const checkSpec = cached((spec: ServiceSpec): Errors => {
  const { type, clusterIP, ports } = spec;
  const [newName, newPort] = [distinct('name'), distinct('port')];
  const checkPort = ({ name, port, protocol }: Port): Errors =>
    all(
      at('name', all(ports?.length === 1 ? NONE : required(name), newName(name))),
      at('port', all(required(port), inRange(port, 1, 65535), newPort(`${port}/${protocol}`))),
      at('protocol', oneOf(protocol, 'TCP', 'UDP', 'SCTP')),
    );
  return all(
    at('type', oneOf(type, 'ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName')),
    refuse(clusterIP === 'None' && hasNodePorts(spec), 'clusterIP', `may not be None for a ${type} Service`),
    at('ports', clusterIP === 'None' || type === 'ExternalName' ? NONE : required(ports)),
    at('ports', each(ports, checkPort)),
  );
});

export function checkService({ spec }: ApiObject): Errors {
  return at('spec', isRecord(spec) ? checkSpec(spec) : required(undefined));
}

export function checkServiceUpdate(next: ApiObject, previous: ApiObject): Errors {
  const [now, before] = [specOf(next).clusterIP, specOf(previous).clusterIP];
  return all(
    checkService(next),
    refuse(!!now && !!before && now !== before, 'spec.clusterIP', 'may not change once set'),
  );
}
