// The form of a rule for a field, wherever its struct occurs, and the checks that such rules share.
import type { Json } from '../../../objects/edit.ts';
import { all, at, type Errors, fail, inRange, NONE, quote, required } from '../errors.ts';
import { dnsSubdomain, type NameRule } from '../names.ts';

/**
 * A check, and the places that it holds for, each `Struct` or `Struct.field` as the schema table names them. A field's
 * check sees each item if it is a list of scalars, and is not asked about an absent field. Objects have no defaults yet.
 */
export type Rule = readonly [check: (value: never) => Errors, places: string];

/** A field that is a pointer in Go can hold the empty string, which is then no name. */
export const stated =
  (check: NameRule) =>
  (name: string): Errors =>
    name === '' ? fail('must not be empty') : check(name);

export const between =
  (min: number, max?: number) =>
  (value: number): Errors =>
    inRange(value, min, max);

export const matching =
  (syntax: RegExp, description: string) =>
  (text: string): Errors =>
    syntax.test(text) ? NONE : fail(`${quote(text)} must ${description}`);

export const forbidden = (where: string) => (): Errors => fail(`may not be set ${where}`);

const isSet = (value: unknown): boolean =>
  Array.isArray(value) ? value.length > 0 : value !== undefined && value !== '';

export const needs =
  (...fields: string[]) =>
  (struct: Json): Errors =>
    all(...fields.map((field) => (isSet(struct[field]) ? NONE : at(field, required(undefined)))));

export const exactlyOne =
  (...fields: string[]) =>
  (struct: Json): Errors =>
    fields.filter((field) => isSet(struct[field])).length === 1
      ? NONE
      : fail(`needs exactly one of ${fields.join(', ')}`);

/** Such as `example.com/name`. */
export function domainPath(text: string): Errors {
  const [, domain] = /^([^/]+)\/[\w/\-.~%!$&'()*+,;=:]+$/.exec(text) ?? [];
  return domain ? dnsSubdomain(domain) : fail(`${quote(text)} must be a path under a domain, such as example.com/name`);
}

export const noBacksteps = (path: string): Errors =>
  path.split('/').includes('..') ? fail(`must not hold '..'`) : NONE;

export const relativePath = (path: string): Errors =>
  path.startsWith('/') ? fail('must be a relative path') : noBacksteps(path);

export const driverName = (name: string): Errors =>
  name.length > 63 ? fail('may not be more than 63 bytes') : dnsSubdomain(name.toLowerCase());
