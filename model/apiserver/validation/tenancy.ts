// Namespaces, tokens, quotas and limit ranges. Upstream: core/validation.
import { parseQuantity } from '../../objects/quantity.ts';
import { scopesOf } from '../../objects/quota.ts';
import { ACCOUNT_NAME, ACCOUNT_TOKEN, type Secret } from '../../objects/secret.ts';
import {
  LIMIT_FIELDS,
  type LimitRange,
  type LimitRangeItem,
  type Namespace,
  type ResourceQuota,
  type ScopeRequirement,
} from '../../objects/tenancy.ts';
import {
  all,
  among,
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
} from './errors.ts';
import { immutable } from './immutable.ts';
import { qualifiedName } from './names.ts';
import { checkAmounts } from './resources.ts';

export function checkNamespace({ spec }: Namespace): Errors {
  const checkFinalizer = (name: string): Errors =>
    name.includes('/') ? qualifiedName(name) : among(name, 'kubernetes', 'orphan', 'foregroundDeletion');
  return at('spec.finalizers', each(spec?.finalizers, checkFinalizer));
}

/** The keys that other types need are not asked for, since the loader withholds them. */
export function checkSecret({ type, metadata }: Secret): Errors {
  if (type !== ACCOUNT_TOKEN) return NONE;
  return at(['metadata', 'annotations', ACCOUNT_NAME], required(metadata.annotations?.[ACCOUNT_NAME]));
}

const SCOPES = [
  ...['Terminating', 'NotTerminating', 'BestEffort', 'NotBestEffort'],
  ...['PriorityClass', 'CrossNamespacePodAffinity', 'VolumeAttributesClass'],
];
const COMPUTE = /^(requests\.|limits\.)?(cpu|memory)$/;
const OTHER_RESOURCES = /^((requests\.|limits\.)?ephemeral-storage|(requests\.)?hugepages-.+|requests\.storage)$/;
const COUNTS =
  /^(pods|configmaps|secrets|resourcequotas|replicationcontrollers|persistentvolumeclaims|services(\.nodeports|\.loadbalancers)?)$/;

function canLimit(scope: string, resource: string): boolean {
  if (resource.includes('/')) return true;
  if (scope === 'VolumeAttributesClass')
    return resource === 'persistentvolumeclaims' || resource === 'requests.storage';
  return resource === 'pods' || (scope !== 'BestEffort' && COMPUTE.test(resource));
}

function checkRequirement({ scopeName = '', operator, values = [] }: ScopeRequirement): Errors {
  const operators = scopeName.endsWith('Class') ? ['In', 'NotIn', 'Exists', 'DoesNotExist'] : ['Exists'];
  return all(
    at('scopeName', among(scopeName, ...SCOPES)),
    at('operator', all(required(operator), oneOf(operator, ...operators))),
    refuse(
      (operator === 'In' || operator === 'NotIn') !== values.length > 0,
      'values',
      'go with In and NotIn, and only with them',
    ),
  );
}

export function checkResourceQuota({ spec }: ResourceQuota): Errors {
  if (!spec) return NONE;
  const checkResource = (name: string, amount: string | number): Errors => {
    if (COUNTS.test(name) && (parseQuantity(amount, 3) ?? 0n) % 1000n !== 0n) return fail('must be a whole number');
    if (!name.includes('/') && !COUNTS.test(name) && !COMPUTE.test(name) && !OTHER_RESOURCES.test(name))
      return fail('is not a resource that a quota can limit; to count other objects, write count/PLURAL.GROUP');
    const scope = scopesOf(spec).find(({ scopeName }) => !canLimit(scopeName, name));
    return scope ? fail(`cannot be limited in the scope ${scope.scopeName}`) : NONE;
  };
  const conflict = (names: readonly string[] = []): boolean => names.some((name) => names.includes(`Not${name}`));
  const selected = spec.scopeSelector?.matchExpressions;
  return all(
    at(
      'spec.scopes',
      each(spec.scopes, (scope) => among(scope, ...SCOPES)),
    ),
    at('spec.scopeSelector.matchExpressions', each(selected, checkRequirement)),
    refuse(conflict(spec.scopes), 'spec.scopes', 'exclude each other'),
    refuse(
      conflict(selected?.map(({ scopeName }) => scopeName)),
      'spec.scopeSelector',
      'has scopes that exclude each other',
    ),
    at('spec.hard', all(checkAmounts(spec.hard), eachEntry(spec.hard, checkResource))),
  );
}

export function checkResourceQuotaUpdate(next: ResourceQuota, previous: ResourceQuota): Errors {
  const scopes = ({ spec }: ResourceQuota): { scopes: string[] } => ({ scopes: [...new Set(spec?.scopes)].sort() });
  return all(checkResourceQuota(next), at('spec', immutable(scopes(next), scopes(previous), 'scopes')));
}

const ASCENDING = ['min', 'defaultRequest', 'default', 'max'] as const;

function checkItem(item: LimitRangeItem): Errors {
  const { type, min, max } = item;
  const malformed = all(...LIMIT_FIELDS.map((field) => at(field, checkAmounts(item[field]))));
  if (malformed.length > 0) return malformed;
  const milli = (quantity: string | number): bigint => parseQuantity(quantity, 3) ?? 0n;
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
      type?.includes('/') ? NONE : all(required(type), oneOf(type, 'Container', 'Pod', 'PersistentVolumeClaim')),
    ),
    refuse(type === 'Pod' && !!(item.default ?? item.defaultRequest), 'type', 'Pod takes no default or defaultRequest'),
    refuse(
      type === 'PersistentVolumeClaim' && (min?.storage ?? max?.storage) === undefined,
      'max',
      'needs storage, unless min has it',
    ),
    disorder,
    at(
      'maxLimitRequestRatio',
      eachEntry(item.maxLimitRequestRatio, (_name, ratio) => (milli(ratio) < 1000n ? fail('must be 1 or more') : NONE)),
    ),
  );
}

export function checkLimitRange({ spec }: LimitRange): Errors {
  const once = distinct('type');
  return at(
    'spec.limits',
    each(spec?.limits, (item) => all(at('type', once(item.type)), checkItem(item))),
  );
}
