// The syntax of names, label keys and label values. Upstream: apimachinery/pkg/util/validation.
import { type Errors, fail, NONE, quote } from './errors.ts';

export type NameRule = (name: string | undefined) => Errors;

/** An absent or empty name passes: whether it is required is another rule. */
function rule(syntax: RegExp, maxLength: number, description: string): NameRule {
  return (name) => {
    if (name === undefined || name === '') return NONE;
    if (typeof name !== 'string') return fail('must be a string');
    if (name.length > maxLength) return fail(`${quote(name)} is longer than ${maxLength} characters`);
    return syntax.test(name) ? NONE : fail(`${quote(name)} must ${description}`);
  };
}

const ENDS = 'and start and end with a letter or digit';

export const dnsLabel = rule(
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/,
  63,
  `hold only lower-case letters, digits and '-', ${ENDS}`,
);
export const dnsSubdomain = rule(
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
  253,
  `hold only lower-case letters, digits, '-' and '.', ${ENDS}`,
);
export const serviceName = rule(
  /^[a-z]([-a-z0-9]*[a-z0-9])?$/,
  63,
  `hold only lower-case letters, digits and '-', start with a letter and not end with '-'`,
);
export const pathSegment = rule(/^(?!\.\.?$)[^/%]+$/, Infinity, `not be '.' or '..', nor hold '/' or '%'`);
export const portName = rule(
  /^(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*$/,
  15,
  `hold only lower-case letters (at least one), digits and single '-', ${ENDS}`,
);
export const labelText = rule(
  /^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/,
  63,
  `hold only letters, digits, '-', '_' and '.', ${ENDS}`,
);

/** `name` or `example.com/name`. */
export function qualifiedName(key: string | undefined): Errors {
  if (!key) return fail('must not be empty');
  const parts = key.split('/');
  if (parts.length > 2 || parts.includes('')) return fail(`${quote(key)} must be NAME or PREFIX/NAME`);
  const prefix = parts.length === 2 ? dnsSubdomain(parts[0]) : NONE;
  return prefix.length > 0 ? prefix : labelText(parts.at(-1));
}

/** For a list's item, or a field that is a pointer in Go, where the empty string is a name and not its absence. */
export const stated =
  (check: NameRule): NameRule =>
  (name) =>
    name === '' ? fail('must not be empty') : check(name);

/** Such as `example.com/name`. */
export function domainPath(text: string): Errors {
  const [, domain] = /^([^/]+)\/[\w/\-.~%!$&'()*+,;=:]+$/.exec(text) ?? [];
  return domain ? dnsSubdomain(domain) : fail(`${quote(text)} must be a path under a domain, such as example.com/name`);
}

export function domainFinalizer(name: string): Errors {
  if (name.includes('/') || ['kubernetes', 'orphan', 'foregroundDeletion'].includes(name)) return qualifiedName(name);
  return fail(`${quote(name)} is neither a standard finalizer name nor is it fully qualified, as example.com/name is`);
}
