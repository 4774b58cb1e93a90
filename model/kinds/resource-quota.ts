// Upstream: pkg/apis/core.
import { fieldSet, type Json, omitEmpty, within } from '../objects/edit.ts';
import { memoize } from '../objects/memo.ts';
import { parseQuantity, type Quantity, type ResourceList } from '../objects/quantity.ts';
import { scopesOf } from '../objects/quota.ts';
import type { ResourceQuota, ScopeRequirement } from '../objects/tenancy.ts';
import { AGE, EMPTY_CELL } from './columns/cells.ts';
import { canonicalList } from './defaults/quantities.ts';
import { statusShape } from './defaults/status.ts';
import { gap, type KindDefinition } from './kind.ts';
import {
  all,
  among,
  at,
  each,
  eachEntry,
  type Errors,
  fail,
  NONE,
  oneOf,
  refuse,
  required,
} from './validation/errors.ts';
import { immutable } from './validation/immutable.ts';
import { qualifiedName } from './validation/names.ts';
import { checkAmounts } from './validation/resources.ts';

const OMITTED = fieldSet('hard scopes');

function resourceQuotaSpec(spec: Json): Json {
  return within(omitEmpty(spec, OMITTED), 'hard', canonicalList);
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

function checkResource(name: string, amount: Quantity): Errors {
  if (COUNTS.test(name)) return refuse((parseQuantity(amount, 3) ?? 0n) % 1000n !== 0n, [], 'must be a whole number');
  if (name.includes('/')) return qualifiedName(name);
  if (COMPUTE.test(name) || OTHER_RESOURCES.test(name)) return NONE;
  return fail('is not a resource that a quota can limit; to count other objects, write count/PLURAL.GROUP');
}

const checkList = (list: ResourceList | undefined): Errors => all(checkAmounts(list), eachEntry(list, checkResource));

function checkResourceQuota({ spec }: ResourceQuota): Errors {
  if (!spec) return NONE;
  const checkScopes = (name: string): Errors => {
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
    at('spec.hard', all(checkList(spec.hard), eachEntry(spec.hard, checkScopes))),
  );
}

function checkResourceQuotaUpdate(next: ResourceQuota, previous: ResourceQuota): Errors {
  const scopes = ({ spec }: ResourceQuota): { scopes: string[] } => ({ scopes: [...new Set(spec?.scopes)].sort() });
  return all(
    checkResourceQuota(next),
    at('spec', immutable('ResourceQuotaSpec', scopes(next), scopes(previous), 'scopes')),
  );
}

function quotaUse({ status }: ResourceQuota, limits: boolean): string {
  const resources = Object.keys(status?.hard ?? {}).filter((name) => name.startsWith('limits.') === limits);
  return (
    resources
      .sort()
      .map((name) => `${name}: ${status?.used?.[name] ?? 0}/${status?.hard?.[name]}`)
      .join(', ') || EMPTY_CELL
  );
}

export const resourceQuotaKind: KindDefinition<ResourceQuota> = {
  kind: 'ResourceQuota',
  specDefaults: memoize(resourceQuotaSpec),
  statusDefaults: statusShape('hard used'),
  check: checkResourceQuota,
  checkUpdate: checkResourceQuotaUpdate,
  checkFinerStatus: ({ status }) => all(at('hard', checkList(status?.hard)), at('used', checkList(status?.used))),
  initialStatus: () => ({}),
  returnedWhenDeleted: true,
  columns: { REQUEST: (quota) => quotaUse(quota, false), LIMIT: (quota) => quotaUse(quota, true), AGE },
  gaps: [gap('spec scopeSelector matchExpressions * scopeName', true, (name) => name === 'VolumeAttributesClass')],
};
