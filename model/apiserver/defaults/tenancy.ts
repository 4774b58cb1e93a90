// Defaults of quotas and limit ranges. Upstream: pkg/apis/core/v1/defaults.go.
import { LIMIT_FIELDS } from '../../objects/tenancy.ts';
import { fieldSet, type Json, omitEmpty, withFields, within, withinEach } from '../edit.ts';
import { canonicalList } from './quantities.ts';

const OMITTED = fieldSet(`hard scopes ${LIMIT_FIELDS.join(' ')}`);

export function resourceQuotaSpec(spec: Json): Json {
  return within(omitEmpty(spec, OMITTED), 'hard', canonicalList);
}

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

export function limitRangeSpec(spec: Json): Json {
  return withinEach(spec, 'limits', limitRangeItem);
}
