// Upstream: pkg/apis/core.
import { fieldSet, type Json, omitEmpty, withFields, within, withinEach } from '../objects/edit.ts';
import { memoize } from '../objects/memo.ts';
import { parseQuantity } from '../objects/quantity.ts';
import { LIMIT_FIELDS, type LimitRange, type LimitRangeItem } from '../objects/tenancy.ts';
import { canonicalList } from './defaults/quantities.ts';
import type { KindDefinition } from './kind.ts';
import {
  all,
  at,
  distinct,
  each,
  eachEntry,
  type Errors,
  fail,
  NONE,
  oneOf,
  refuse,
  required,
} from './validation/errors.ts';
import { qualifiedName } from './validation/names.ts';
import { containerResource } from './validation/resources.ts';

const OMITTED = fieldSet(LIMIT_FIELDS.join(' '));

/** A container's default limit falls back to the maximum, and its default request to that, or else to the minimum. */
function limitRangeItem(given: Json): Json {
  const item = LIMIT_FIELDS.reduce((result, field) => within(result, field, canonicalList), omitEmpty(given, OMITTED));
  if (item.type !== 'Container') return item;
  const filled = (own: unknown, ...fallbacks: unknown[]): unknown => {
    const all = Object.assign({}, ...fallbacks, own) as Json;
    return Object.keys(all).length === Object.keys(own ?? {}).length ? own : all;
  };
  const limits = filled(item.default, item.max);
  return withFields(item, { default: limits, defaultRequest: filled(item.defaultRequest, item.min, limits) });
}

function limitRangeSpec(spec: Json): Json {
  return withinEach(spec, 'limits', limitRangeItem);
}

const ASCENDING = ['min', 'defaultRequest', 'default', 'max'] as const;

function checkItem(item: LimitRangeItem): Errors {
  const { type, min, max } = item;
  const checkName = (name: string): Errors =>
    name === 'storage' && type !== 'Pod' && type !== 'Container' ? NONE : containerResource(name);
  const malformed = all(...LIMIT_FIELDS.map((field) => at(field, eachEntry(item[field], checkName))));
  if (malformed.length > 0) return malformed;
  const milli = (quantity: string | number): bigint => parseQuantity(quantity, 3) ?? 0n;
  const checkRatio = (name: string, ratio: string | number): Errors => {
    if (milli(ratio) < 1000n) return fail('must be 1 or more');
    const [least, most] = [min?.[name], max?.[name]];
    const isBeyond =
      least !== undefined &&
      most !== undefined &&
      Number(milli(ratio)) / 1000 > Number(milli(most)) / Number(milli(least));
    return isBeyond ? fail('must not be more than max divided by min') : NONE;
  };
  const disorder = ASCENDING.flatMap((low, index) =>
    at(
      low,
      eachEntry(item[low], (name, value) => {
        const high = ASCENDING.slice(index + 1).findLast((field) => milli(item[field]?.[name] ?? value) < milli(value));
        return high ? fail(`${value} is more than the ${high} of ${item[high]?.[name]}`) : NONE;
      }),
    ),
  );
  return all(
    at(
      'type',
      type?.includes('/')
        ? qualifiedName(type)
        : all(required(type), oneOf(type, 'Container', 'Pod', 'PersistentVolumeClaim')),
    ),
    refuse(type === 'Pod' && !!(item.default ?? item.defaultRequest), 'type', 'Pod takes no default or defaultRequest'),
    refuse(
      type === 'PersistentVolumeClaim' && (min?.storage ?? max?.storage) === undefined,
      'max',
      'needs storage, unless min has it',
    ),
    disorder,
    at('maxLimitRequestRatio', eachEntry(item.maxLimitRequestRatio, checkRatio)),
  );
}

function checkLimitRange({ spec }: LimitRange): Errors {
  const once = distinct('type');
  return at(
    'spec.limits',
    each(spec?.limits, (item) => all(at('type', once(item.type)), checkItem(item))),
  );
}

export const limitRangeKind: KindDefinition<LimitRange> = {
  kind: 'LimitRange',
  specDefaults: memoize(limitRangeSpec),
  check: checkLimitRange,
  createsOnUpdate: true,
  gaps: [],
};
