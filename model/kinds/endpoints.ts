// Endpoints and EndpointSlices. Upstream: core/ and discovery/validation. The model's own controllers may write
// an address of either family, since they list the pods of an IPv6 cluster's dump as if they had IPv4.
import { fill, withFields, withinEach } from '../objects/edit.ts';
import { deepEqual } from '../objects/equality.ts';
import type { ApiObject } from '../objects/meta.ts';
import type {
  Endpoint,
  EndpointAddress,
  EndpointPort,
  Endpoints,
  EndpointSlice,
  EndpointSubset,
} from '../objects/service.ts';
import { AGE, firstThree } from './columns/cells.ts';
import type { KindDefinition } from './kind.ts';
import { checkProtocols, ipAddress, portNumber, reachableAddress } from './validation/addresses.ts';
import { all, among, at, distinct, each, type Errors, NONE, refuse, required } from './validation/errors.ts';
import { immutable } from './validation/immutable.ts';
import { dnsLabel, dnsSubdomain } from './validation/names.ts';

function checkHost({ hostname, nodeName }: Endpoint | EndpointAddress): Errors {
  return all(at('hostname', dnsLabel(hostname)), at('nodeName', dnsSubdomain(nodeName)));
}

const checkAddress = (address: EndpointAddress): Errors => all(at('ip', ipAddress(address.ip)), checkHost(address));

function checkSubset({ addresses, notReadyAddresses, ports }: EndpointSubset): Errors {
  const checkPort = (port: EndpointPort): Errors =>
    all(
      at('name', all(ports?.length === 1 ? NONE : required(port.name), dnsLabel(port.name))),
      at('port', portNumber(port.port ?? 0)),
      checkProtocols(port),
    );
  return all(
    refuse(!addresses?.length && !notReadyAddresses?.length, [], 'needs addresses or notReadyAddresses'),
    at('addresses', each(addresses, checkAddress)),
    at('notReadyAddresses', each(notReadyAddresses, checkAddress)),
    at('ports', each(ports, checkPort)),
  );
}

function checkEndpoints({ subsets }: Endpoints): Errors {
  return at('subsets', each(subsets, checkSubset));
}

function checkSlice({ addressType, endpoints, ports }: EndpointSlice): Errors {
  const syntax = addressType === 'FQDN' ? required : ipAddress;
  const checkEndpoint = (endpoint: Endpoint): Errors =>
    all(
      refuse(!endpoint.addresses?.length, 'addresses', 'needs at least one address'),
      at('addresses', each(endpoint.addresses, syntax)),
      checkHost(endpoint),
    );
  const newName = distinct('name');
  const checkPort = (port: EndpointPort): Errors =>
    all(at('name', all(dnsLabel(port.name), newName(port.name))), checkProtocols(port));
  return all(
    at('addressType', among(addressType ?? '', 'IPv4', 'IPv6', 'FQDN')),
    at('endpoints', each(endpoints, checkEndpoint)),
    at('ports', each(ports, checkPort)),
  );
}

function checkSliceUpdate(next: EndpointSlice, previous: EndpointSlice): Errors {
  return all(checkSlice(next), immutable('EndpointSlice', next, previous, 'addressType'));
}

function checkFamily({ addressType, endpoints }: EndpointSlice, previous: EndpointSlice | undefined): Errors {
  if (addressType === 'FQDN' || endpoints === previous?.endpoints) return NONE;
  const checkAddress = (address: string): Errors =>
    all(
      reachableAddress(address),
      refuse(address.includes(':') !== (addressType === 'IPv6'), [], `must be an ${addressType} address`),
    );
  return at(
    'endpoints',
    each(endpoints, ({ addresses }) => at('addresses', each(addresses, checkAddress))),
  );
}

const sliceChanged = (next: ApiObject, previous: ApiObject): boolean =>
  !deepEqual({ ...next, metadata: next.metadata.labels }, { ...previous, metadata: previous.metadata.labels });

export const endpointsKind: KindDefinition<Endpoints> = {
  kind: 'Endpoints',
  finerDefaults: (endpoints) =>
    withinEach(endpoints, 'subsets', (subset) =>
      withinEach(subset, 'ports', (port) => fill(port, { protocol: 'TCP' })),
    ),
  check: checkEndpoints,
  createsOnUpdate: true,
  columns: {
    ENDPOINTS: ({ subsets }) =>
      firstThree(
        subsets?.flatMap(({ addresses = [], ports }) =>
          addresses.flatMap(({ ip }) => ports?.map(({ port }) => `${ip}:${port}`) ?? ip),
        ),
      ),
    AGE,
  },
};

export const endpointSliceKind: KindDefinition<EndpointSlice> = {
  kind: 'EndpointSlice',
  finerDefaults: (slice) =>
    withinEach(
      withinEach(slice, 'ports', (port) => ({ ...port, name: port.name ?? '', protocol: port.protocol ?? 'TCP' })),
      'endpoints',
      (endpoint) => withFields(endpoint, { deprecatedTopology: undefined }),
    ),
  check: checkSlice,
  checkUpdate: checkSliceUpdate,
  checkFiner: checkFamily,
  isNewGeneration: sliceChanged,
  columns: {
    ADDRESSTYPE: ({ addressType }) => addressType,
    PORTS: ({ ports }) => firstThree(ports?.map(({ port }) => port)),
    ENDPOINTS: ({ endpoints }) => firstThree(endpoints?.flatMap(({ addresses }) => addresses)),
    AGE,
  },
};
