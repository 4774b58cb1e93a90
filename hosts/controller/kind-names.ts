// Users write `Web`, where the model has `Web.example.com`.
import { allObjects, type Scenario } from '../../model/environment/scenario.ts';
import { DEFINITION, kindsWith } from '../../model/objects/definitions.ts';
import { kindOf } from '../../model/objects/kinds.ts';
import { memoize } from '../../model/objects/memo.ts';

const kindsOf = memoize((scenario: Scenario): string[] => {
  const all = allObjects(scenario);
  return [...kindsWith(all.filter(({ kind }) => kind === DEFINITION)).keys(), ...all.map(kindOf)];
});

/** A built-in kind comes before a custom one of the same name. */
export function resolveKind(name: string, scenario: Scenario): string | undefined {
  const kinds = kindsOf(scenario);
  return kinds.includes(name) || name.includes('.') ? name : kinds.find((kind) => kind.startsWith(`${name}.`));
}
