// Upstream: pkg/apis/scheduling.
import { fieldSet, fill, omitEmpty } from '../objects/edit.ts';
import type { PriorityClass } from '../objects/policy.ts';
import type { KindDefinition } from './kind.ts';
import { all, at, type Errors, inRange, oneOf, refuse } from './validation/errors.ts';
import { immutable } from './validation/immutable.ts';

const OMITTED = fieldSet('globalDefault description');

const SYSTEM_PRIORITIES: ReadonlyMap<string, number> = new Map([
  ['system-cluster-critical', 2_000_000_000],
  ['system-node-critical', 2_000_001_000],
]);

function checkPriorityClass({ metadata: { name = '' }, value, preemptionPolicy }: PriorityClass): Errors {
  return all(
    name.startsWith('system-')
      ? refuse(
          SYSTEM_PRIORITIES.get(name) !== (value ?? 0),
          'metadata.name',
          'system- is kept for the built-in classes',
        )
      : at('value', inRange(value, -(2 ** 31), 1_000_000_000)),
    at('preemptionPolicy', oneOf(preemptionPolicy, 'PreemptLowerPriority', 'Never')),
  );
}

function checkPriorityClassUpdate(next: PriorityClass, previous: PriorityClass): Errors {
  return immutable('PriorityClass', next, previous, 'value', 'preemptionPolicy');
}

export const priorityClassKind: KindDefinition<PriorityClass> = {
  kind: 'PriorityClass',
  defaults: (object) => fill(omitEmpty(object, OMITTED), { value: 0, preemptionPolicy: 'PreemptLowerPriority' }),
  check: checkPriorityClass,
  checkUpdate: checkPriorityClassUpdate,
  isNewGeneration: () => false,
  gaps: [],
};
