// Users write `Web`, where the model has `Web.example.com`.
import { objectsOf } from '../../model/environment/operations/operation.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { DEFINITION, kindsWith } from '../../model/objects/definitions.ts';
import { kindOf } from '../../model/objects/kinds.ts';
import { memoize } from '../../model/objects/memo.ts';

const kindsOf = memoize(({ objects, operations }: Scenario): string[] => {
  const all = [...objects, ...operations.flatMap(objectsOf)];
  return [...kindsWith(all.filter(({ kind }) => kind === DEFINITION)).keys(), ...all.map(kindOf)];
});

/** A built-in kind comes before a custom one of the same name. */
export function resolveKind(name: string, scenario: Scenario): string | undefined {
  const kinds = kindsOf(scenario);
  return kinds.includes(name) || name.includes('.') ? name : kinds.find((kind) => kind.startsWith(`${name}.`));
}
