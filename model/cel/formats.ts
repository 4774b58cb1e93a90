// The formats that a schema can ask of a string. Upstream: kube-openapi/pkg/validation/strfmt, which is more lenient
// than JSON Schema. Leaves out isbn, creditcard, rgbcolor and the k8s- names, which a 1.34 server does not enforce.
import type { IPv4, IPv6 } from 'ipaddr.js';
import { addresses } from './libraries.ts';

type Format = (text: string) => boolean;

const matching =
  (pattern: RegExp, most = Infinity): Format =>
  (text) =>
    text.length <= most && pattern.test(text);

const uuid = (version: string, variant: string): Format =>
  matching(new RegExp(`^_{8}-?_{4}-?${version}_{3}-?${variant}_{3}-?_{12}$`.replaceAll('_', '[\\da-f]'), 'i'));

/** Without a zone, leading zeros or a short form of IPv4. */
export function parseAddress(text: string): IPv4 | IPv6 | undefined {
  const { IPv4: v4, IPv6: v6 } = addresses();
  if (v4.isValidFourPartDecimal(text)) return v4.parse(text);
  return !text.includes('%') && v6.isValid(text) ? v6.parse(text) : undefined;
}

export function parseRange(text: string): readonly [IPv4 | IPv6, number] | undefined {
  const [, start = '', length] = /^(.*)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  const address = parseAddress(start);
  return address && Number(length) <= (address.kind() === 'ipv4' ? 32 : 128) ? [address, Number(length)] : undefined;
}

const withoutLeadingZeros = (text: string): string => text.replace(/(?<=^|[./])0+(?=\d)/g, '');

function isDate(text: string): boolean {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : NaN;
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(text);
}

const TIME_OF_DAY = /^t([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?(z|[+-]\d\d:\d\d)$/i;

const NANOSECONDS: readonly (readonly [unit: RegExp, size: number])[] = [
  [/^(ns$|nano)/, 1],
  [/^([u\u00b5]s$|micro)/, 1e3],
  [/^(ms$|milli)/, 1e6],
  [/^(s$|sec)/, 1e9],
  [/^(m$|min)/, 60e9],
  [/^(hr?$|hour)/, 3600e9],
  [/^(d$|day)/, 86_400e9],
  [/^(wk?$|week)/, 604_800e9],
];

/** Go's `1h30m`, or words such as `3 days`. */
export function parseNanoseconds(text: string): number | undefined {
  if (/^[-+]?0$/.test(text)) return 0;
  const parts = [...text.toLowerCase().matchAll(/(?<![\d.])(\d+\.?\d*|\.\d+)\s*([a-z\u00b5]+)/g)].flatMap(
    ([, count, unit = '']) => {
      const size = NANOSECONDS.find(([names]) => names.test(unit))?.[1];
      return size ? Number(count) * size : [];
    },
  );
  if (parts.length === 0) return undefined;
  return (text.startsWith('-') ? -1 : 1) * parts.reduce((sum, part) => sum + part);
}

const HOST = /^(_-?_{0,62}|(_([-_]{0,61}_)?\.)+\p{L}{2,63})$/u.source
  .replace('[-_]', '(?:-|_)')
  .replaceAll('_', '[\\d\\p{S}\\p{L}]');
const ESCAPES = /%(?![\da-f]{2})/i;

/** Absolute, or a path from the root. */
function isUri(text: string): boolean {
  const [beforeQuery = ''] = text.split('?');
  if (/\p{Cc}/u.test(text) || ESCAPES.test(beforeQuery)) return false;
  const authority = /^[a-z][-+.a-z\d]*:\/\/([^/?]*)/i.exec(text)?.[1];
  if (authority !== undefined) return /^(.*@)?(\[.*\]|[^\s:\\^`{|}#]*)(:\d*)?$/.test(authority);
  return /^(\/|\*$|[a-z][-+.a-z\d]*:)/i.test(text);
}

/** By name, without its dashes. */
const FORMATS: Readonly<Record<string, Format>> = {
  bsonobjectid: matching(/^[\da-f]{24}$/i),
  byte: matching(/^([A-Za-z\d+/]{4})*([A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=|[A-Za-z\d+/]{4})$/),
  cidr: (text) => !!parseRange(withoutLeadingZeros(text)),
  date: isDate,
  datetime: (text) => isDate(text.slice(0, 10)) && TIME_OF_DAY.test(text.slice(10)),
  duration: (text) => parseNanoseconds(text) !== undefined,
  email: matching(/^\s*([^<>@]*<[^\s<>@]+@[^\s<>@]+>|[^\s<>@]+@[^\s<>@]+)\s*$/),
  hexcolor: matching(/^#?([\da-f]{3}){1,2}$/i),
  hostname: (text) => text.length <= 255 && new RegExp(HOST, 'u').test(text),
  ipv4: (text) => text.includes('.') && !!parseAddress(withoutLeadingZeros(text)),
  ipv6: (text) => text.includes(':') && !!parseAddress(text),
  mac: matching(
    /^([\da-f]{2}([:-])([\da-f]{2}\2){4}(([\da-f]{2}\2){2}|([\da-f]{2}\2){14})?[\da-f]{2}|([\da-f]{4}\.){2,9}[\da-f]{4})$/i,
  ),
  ssn: matching(/^\d{3}[- ]\d{2}[- ]\d{4}$/),
  uri: isUri,
  uuid: uuid('_', '_'),
  uuid3: uuid('3', '_'),
  uuid4: uuid('4', '[89ab]'),
  uuid5: uuid('5', '[89ab]'),
};

/** A format that is not known allows everything. */
export function hasFormat(format: string, text: string): boolean {
  const name = format.replaceAll('-', '');
  return !Object.hasOwn(FORMATS, name) || !!FORMATS[name]?.(text);
}
