// Upstream: pkg/apis/networking/validation, and the defaults of pkg/apis/networking/v1.
import { isEmpty, type Json, withinEach } from '../objects/edit.ts';
import { memoize } from '../objects/memo.ts';
import type { ApiObject, IntOrString } from '../objects/meta.ts';
import type { LabelSelector } from '../objects/selectors.ts';
import { type KindDefinition, specChanged, specRules } from './kind.ts';
import { ipRange, portNumber } from './validation/addresses.ts';
import { all, among, at, cached, each, type Errors, fail, NONE, refuse, required } from './validation/errors.ts';
import { checkSelector } from './validation/metadata.ts';
import { portName } from './validation/names.ts';

type Port = Readonly<{ protocol?: string; port?: IntOrString; endPort?: number }>;
type IpBlock = Readonly<{ cidr?: string; except?: readonly string[] }>;
type Peer = Readonly<{ podSelector?: LabelSelector; namespaceSelector?: LabelSelector; ipBlock?: IpBlock }>;
type Rule = Readonly<{ ports?: readonly Port[]; from?: readonly Peer[]; to?: readonly Peer[] }>;
type NetworkPolicy = ApiObject &
  Readonly<{
    spec: Readonly<{
      podSelector?: LabelSelector;
      ingress?: readonly Rule[];
      egress?: readonly Rule[];
      policyTypes?: readonly string[];
    }>;
  }>;

const ruleDefaults = (rule: Json): Json =>
  withinEach(rule, 'ports', (port) => (port.protocol === undefined ? { ...port, protocol: 'TCP' } : port));

const policyDefaults = memoize((given: Json): Json => {
  const spec = withinEach(withinEach(given, 'ingress', ruleDefaults), 'egress', ruleDefaults);
  return isEmpty(spec.policyTypes)
    ? { ...spec, policyTypes: isEmpty(spec.egress) ? ['Ingress'] : ['Ingress', 'Egress'] }
    : spec;
});

function checkPort({ protocol, port, endPort }: Port): Errors {
  const range =
    typeof port === 'number'
      ? all(portNumber(endPort), (endPort ?? port) < port ? fail('must not be less than port') : NONE)
      : fail('needs a numeric port');
  return all(
    at('protocol', among(protocol, 'TCP', 'UDP', 'SCTP')),
    at('port', typeof port === 'string' ? (port ? portName(port) : fail('must not be empty')) : portNumber(port)),
    endPort === undefined ? NONE : at('endPort', range),
  );
}

/** The leading bits of an IPv4 range. */
function bitsOf(range: string): string | undefined {
  const [address = '', length] = range.split('/');
  if (address.includes(':')) return undefined;
  return address
    .split('.')
    .map((byte) => Number(byte).toString(2).padStart(8, '0'))
    .join('')
    .slice(0, Number(length));
}

function checkBlock({ cidr, except }: IpBlock): Errors {
  const errors = at('cidr', cidr ? ipRange(cidr) : required(cidr));
  if (!cidr || errors.length > 0) return errors;
  const outer = bitsOf(cidr);
  const isInside = (inner: string | undefined): boolean =>
    outer === undefined ? inner === undefined : !!inner?.startsWith(outer) && inner !== outer;
  return at(
    'except',
    each(except, (range) =>
      all(ipRange(range), isInside(bitsOf(range)) ? NONE : fail('must be a strict subset of cidr')),
    ),
  );
}

function checkPeer({ podSelector, namespaceSelector, ipBlock }: Peer): Errors {
  const selects = !!(podSelector ?? namespaceSelector);
  return all(
    at('podSelector', checkSelector(podSelector)),
    at('namespaceSelector', checkSelector(namespaceSelector)),
    ipBlock ? at('ipBlock', checkBlock(ipBlock)) : NONE,
    selects === !!ipBlock ? fail('needs either selectors or an ipBlock') : NONE,
  );
}

const checkRule = ({ ports, from, to }: Rule): Errors =>
  all(at('ports', each(ports, checkPort)), at('from', each(from, checkPeer)), at('to', each(to, checkPeer)));

const checkPolicy = cached(({ podSelector, ingress, egress, policyTypes = [] }: NetworkPolicy['spec']) =>
  all(
    at('podSelector', checkSelector(podSelector)),
    at('ingress', each(ingress, checkRule)),
    at('egress', each(egress, checkRule)),
    refuse(policyTypes.length > 2, 'policyTypes', 'must not hold more than two'),
    at(
      'policyTypes',
      each(policyTypes, (type) => among(type, 'Ingress', 'Egress')),
    ),
  ),
);

export const networkPolicyKind: KindDefinition<NetworkPolicy> = {
  kind: 'NetworkPolicy',
  specDefaults: policyDefaults,
  defaults: (policy) => (policy.spec ? policy : { ...policy, spec: policyDefaults({}) }),
  ...specRules<NetworkPolicy>(checkPolicy),
  isNewGeneration: specChanged,
};
