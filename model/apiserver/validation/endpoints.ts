// Endpoints and EndpointSlices. Upstream: core/ and discovery/validation. An address may be of either family, since
// the model lists the pods of an IPv6 cluster's dump as if they had IPv4.
import type {
  Endpoint,
  EndpointAddress,
  EndpointPort,
  Endpoints,
  EndpointSlice,
  EndpointSubset,
} from '../../objects/service.ts';
import { checkProtocols, ipAddress, portNumber } from './addresses.ts';
import { all, among, at, distinct, each, type Errors, NONE, refuse, required } from './errors.ts';
import { immutable } from './immutable.ts';
import { dnsLabel, dnsSubdomain } from './names.ts';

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

export function checkEndpoints({ subsets }: Endpoints): Errors {
  return at('subsets', each(subsets, checkSubset));
}

export function checkSlice({ addressType, endpoints, ports }: EndpointSlice): Errors {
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

export function checkSliceUpdate(next: EndpointSlice, previous: EndpointSlice): Errors {
  return all(checkSlice(next), immutable(next, previous, 'addressType'));
}
