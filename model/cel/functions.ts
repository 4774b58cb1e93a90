// What Kubernetes adds to CEL. Upstream: apiserver/pkg/cel/library, and cel-go's strings, sets and lists.
// Leaves out semver, the authorizer, `format` of strings, `sortBy` and the transforms of maps.
import type { Environment } from '@marcbachmann/cel-js';
import type { IPv4, IPv6 } from 'ipaddr.js';
import { parseQuantity } from '../objects/quantity.ts';
import { labelKeyError, labelValueError } from '../objects/selector-syntax.ts';
import { hasFormat, parseAddress, parseRange } from './formats.ts';
import { addresses, cel } from './libraries.ts';
import { matchesPattern, patternOf } from './patterns.ts';

/** An error that upstream's function gives too. */
export class FunctionError extends Error {}

function orFail<T>(value: T | undefined, message: string): T {
  if (value === undefined) throw new FunctionError(message);
  return value;
}

type Functions = Readonly<Record<string, (...values: never[]) => unknown>>;
type Ordered = bigint | number | string;

function findAll(text: string, pattern: string, most = -1n): string[] {
  const found: string[] = [];
  for (const matcher = patternOf(pattern).matcher(text); found.length !== Number(most) && matcher.find();)
    found.push(matcher.group() ?? '');
  return found;
}

function replace(text: string, old: string, next: string, most = -1n): string {
  let left = most;
  return text.replaceAll(old, (found) => (left-- === 0n ? ((left = 0n), found) : next));
}

const STRINGS: Functions = {
  'string.matchesRe2(string): bool': (text: string, pattern: string) => matchesPattern(pattern, text),
  'matches(string, string): bool': (text: string, pattern: string) => matchesPattern(pattern, text),
  'string.find(string): string': (text: string, pattern: string) => findAll(text, pattern, 1n)[0] ?? '',
  'string.findAll(string): list<string>': findAll,
  'string.findAll(string, int): list<string>': findAll,
  'string.replace(string, string): string': replace,
  'string.replace(string, string, int): string': replace,
  'string.charAt(int): string': (text: string, at: bigint) => orFail([...text, ''][Number(at)], 'index out of range'),
  'strings_quote(string): string': (text: string) => JSON.stringify(text),
};

const order = (a: Ordered, b: Ordered): number => (a < b ? -1 : a > b ? 1 : 0);

function listFunctions(equal: (a: unknown, b: unknown) => boolean): Functions {
  const holds = (list: unknown[], item: unknown): boolean => list.some((each) => equal(each, item));
  const holdsAll = (list: unknown[], items: unknown[]): boolean => items.every((item) => holds(list, item));
  const { Optional } = cel();
  const optional = (value: unknown): unknown => (value === undefined ? Optional.none() : Optional.of(value));
  return {
    'list.isSorted(): bool': (list: Ordered[]) => list.every((item, at) => order(list[at - 1] ?? item, item) <= 0),
    'list.min(): dyn': (list: Ordered[]) => orFail(list.toSorted(order)[0], 'min called on empty list'),
    'list.max(): dyn': (list: Ordered[]) => orFail(list.toSorted(order).at(-1), 'max called on empty list'),
    'list.sum(): dyn': (list: bigint[]) => (list.length > 0 ? list.reduce((sum, item) => sum + item) : 0n),
    'list.indexOf(dyn): int': (list: unknown[], item: unknown) => BigInt(list.findIndex((each) => equal(each, item))),
    'list.lastIndexOf(dyn): int': (list: unknown[], item: unknown) =>
      BigInt(list.findLastIndex((each) => equal(each, item))),
    'list.distinct(): list': (list: unknown[]) => list.filter((item, at) => !holds(list.slice(0, at), item)),
    'list.flatten(): list': (list: unknown[]) => list.flat(),
    'list.reverse(): list': (list: unknown[]) => list.toReversed(),
    'list.slice(int, int): list': (list: unknown[], from: bigint, to: bigint) => list.slice(Number(from), Number(to)),
    'list.sort(): list': (list: Ordered[]) => list.toSorted(order),
    'list.first(): optional<dyn>': (list: unknown[]) => optional(list[0]),
    'list.last(): optional<dyn>': (list: unknown[]) => optional(list.at(-1)),
    'sets_contains(list, list): bool': holdsAll,
    'sets_equivalent(list, list): bool': (a: unknown[], b: unknown[]) => holdsAll(a, b) && holdsAll(b, a),
    'sets_intersects(list, list): bool': (a: unknown[], b: unknown[]) => b.some((item) => holds(a, item)),
    'pairsOf(dyn): list': (items: unknown[] | Map<unknown, unknown> | object) =>
      Array.isArray(items)
        ? items.map((item: unknown, at) => [BigInt(at), item])
        : items instanceof Map
          ? [...items]
          : Object.entries(items),
  };
}

/** A value of a type that only functions look into. */
class Opaque<T> {
  readonly value: T;
  constructor(value: T) {
    this.value = value;
  }
}
class Quantity extends Opaque<bigint> {}
class Ip extends Opaque<IPv4 | IPv6> {}
class Cidr extends Opaque<readonly [IPv4 | IPv6, number]> {}
class Url extends Opaque<Readonly<Record<string, string | undefined>>> {}
class Format extends Opaque<(text: string) => boolean> {}

const NANO = 1_000_000_000n;
const nanos = (amount: Quantity | bigint): bigint => (amount instanceof Quantity ? amount.value : amount * NANO);

const QUANTITIES: Functions = {
  'isQuantity(string): bool': (text: string) => parseQuantity(text) !== undefined,
  'quantity(string): Quantity': (text: string) =>
    new Quantity(orFail(parseQuantity(text, 9), `${text} is not a quantity`)),
  'Quantity.isInteger(): bool': ({ value }: Quantity) => value % NANO === 0n,
  'Quantity.asInteger(): int': ({ value }: Quantity) =>
    orFail(value % NANO ? undefined : value / NANO, 'cannot convert value to integer'),
  'Quantity.asApproximateFloat(): double': ({ value }: Quantity) => Number(value) / 1e9,
  'sign(Quantity): int': ({ value }: Quantity) => BigInt(order(value, 0n)),
  'Quantity.add(dyn): Quantity': (a: Quantity, b: Quantity | bigint) => new Quantity(a.value + nanos(b)),
  'Quantity.sub(dyn): Quantity': (a: Quantity, b: Quantity | bigint) => new Quantity(a.value - nanos(b)),
  'Quantity.isGreaterThan(Quantity): bool': (a: Quantity, b: Quantity) => a.value > b.value,
  'Quantity.isLessThan(Quantity): bool': (a: Quantity, b: Quantity) => a.value < b.value,
  'Quantity.compareTo(Quantity): int': (a: Quantity, b: Quantity) => BigInt(order(a.value, b.value)),
};

function addressOf(text: string): IPv4 | IPv6 | undefined {
  const address = parseAddress(text);
  return address?.range() === 'ipv4Mapped' ? undefined : address;
}
const ip = (text: Ip | string): Ip =>
  text instanceof Ip ? text : new Ip(orFail(addressOf(text), `${text} is not an IP address`));
const cidr = (text: Cidr | string): Cidr =>
  text instanceof Cidr ? text : new Cidr(orFail(parseRange(text), `${text} is not a CIDR`));
const contains = ({ value: [start, length] }: Cidr, address: IPv4 | IPv6): boolean =>
  address.kind() === start.kind() && address.match(start, length);
const NOT_GLOBAL = ['unspecified', 'loopback', 'multicast', 'linkLocal', 'broadcast'];

const ADDRESSES: Functions = {
  'isIP(string): bool': (text: string) => !!addressOf(text),
  'ip(string): IP': ip,
  'ip_isCanonical(string): bool': (text: string) => String(ip(text).value) === text,
  'string(IP): string': ({ value }: Ip) => String(value),
  'IP.family(): int': ({ value }: Ip) => (value.kind() === 'ipv4' ? 4n : 6n),
  'IP.isUnspecified(): bool': ({ value }: Ip) => value.toByteArray().every((byte) => byte === 0),
  'IP.isLoopback(): bool': ({ value }: Ip) => value.range() === 'loopback',
  'IP.isLinkLocalUnicast(): bool': ({ value }: Ip) => value.range() === 'linkLocal',
  'IP.isLinkLocalMulticast(): bool': ({ value }: Ip) => /^(224\.0\.0\.|ff.2:)/.test(String(value)),
  'IP.isGlobalUnicast(): bool': ({ value }: Ip) => !NOT_GLOBAL.includes(value.range()),
  'isCIDR(string): bool': (text: string) => !!parseRange(text),
  'cidr(string): CIDR': cidr,
  'string(CIDR): string': ({ value }: Cidr) => value.join('/'),
  'CIDR.ip(): IP': ({ value }: Cidr) => new Ip(value[0]),
  'CIDR.prefixLength(): int': ({ value }: Cidr) => BigInt(value[1]),
  'CIDR.masked(): CIDR': ({ value }: Cidr) =>
    new Cidr([
      addresses()[value[0].kind() === 'ipv4' ? 'IPv4' : 'IPv6'].networkAddressFromCIDR(value.join('/')),
      value[1],
    ]),
  'CIDR.containsIP(dyn): bool': (range: Cidr, address: Ip | string) => contains(range, ip(address).value),
  'CIDR.containsCIDR(dyn): bool': (range: Cidr, inner: Cidr | string) =>
    range.value[1] <= cidr(inner).value[1] && contains(range, cidr(inner).value[0]),
};

/** The standard parser would add a path, and drop a default port. */
const URL_PARTS =
  /^((?<scheme>[^:/]+):)?(\/\/([^/?#]*@)?(?<host>(?<name>\[.*?\]|[^:/?#]*)(:(?<port>\d*))?))?(?<path>[^?#]*)/;

const URLS: Functions = {
  'isURL(string): bool': (text: string) => hasFormat('uri', text),
  'url(string): URL': (text: string) =>
    new Url(orFail(hasFormat('uri', text) ? URL_PARTS.exec(text)?.groups : undefined, `${text} is not a URL`)),
  'URL.getScheme(): string': ({ value }: Url) => value.scheme?.toLowerCase() ?? '',
  'URL.getHost(): string': ({ value }: Url) => value.host ?? '',
  'URL.getHostname(): string': ({ value }: Url) => value.name?.replace(/^\[|\]$/g, '') ?? '',
  'URL.getPort(): string': ({ value }: Url) => value.port ?? '',
  'URL.getEscapedPath(): string': ({ value }: Url) => encodeURI(value.path ?? '').replaceAll('%25', '%'),
};

const isLabel = (text: string): boolean => text.length <= 63 && /^[a-z\d]([-a-z\d]*[a-z\d])?$/.test(text);
const isSubdomain = (text: string): boolean =>
  text.length <= 253 && text.split('.').every((part) => /^[a-z\d]([-a-z\d]*[a-z\d])?$/.test(part));
const isServiceName = (text: string): boolean => isLabel(text) && !/^\d/.test(text);
const prefixOf =
  (test: (text: string) => boolean) =>
  (text: string): boolean =>
    test(text.replace(/(?<=.)-$/, 'a'));

const NAMED_FORMATS: Readonly<Record<string, (text: string) => boolean>> = {
  dns1123Label: isLabel,
  dns1123Subdomain: isSubdomain,
  dns1035Label: isServiceName,
  dns1123LabelPrefix: prefixOf(isLabel),
  dns1123SubdomainPrefix: prefixOf(isSubdomain),
  dns1035LabelPrefix: prefixOf(isServiceName),
  qualifiedName: (text) => !labelKeyError(text),
  labelValue: (text) => !labelValueError(text),
  ...Object.fromEntries(
    ['uri', 'uuid', 'byte', 'date', 'datetime'].map((name) => [name, (text: string) => hasFormat(name, text)]),
  ),
};

const FORMATS: Functions = {
  ...Object.fromEntries(
    Object.entries(NAMED_FORMATS).map(([name, test]) => [`format_${name}(): Format`, () => new Format(test)]),
  ),
  'Format.validate(string): optional<list<string>>': ({ value }: Format, text: string) =>
    value(text) ? cel().Optional.none() : cel().Optional.of(['does not have the format']),
};

export function addFunctions(environment: Environment): Environment {
  for (const [name, type] of Object.entries({ Quantity, IP: Ip, CIDR: Cidr, URL: Url, Format })) {
    environment.registerType(name, { ctor: type, fields: {} });
    environment.registerOperator(
      `${name} == ${name}`,
      (a: Opaque<unknown>, b: Opaque<unknown>) => String(a.value) === String(b.value),
    );
  }
  const equals = cel().parse('a == b');
  const lists = listFunctions((a, b) => a === b || (equals({ a, b }) as boolean));
  for (const [signature, handler] of Object.entries({
    ...STRINGS,
    ...lists,
    ...QUANTITIES,
    ...ADDRESSES,
    ...URLS,
    ...FORMATS,
  }))
    environment.registerFunction(signature, handler as (...values: unknown[]) => unknown);
  return environment;
}
