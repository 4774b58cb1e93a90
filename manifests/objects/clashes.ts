// Objects that are valid alone, but ask for what an earlier one has, such as a node port.
import { isHook } from '../../model/environment/helm/hooks.ts';
import { kindDefinitions } from '../../model/kinds/index.ts';
import { formatPath } from '../../model/kinds/validation/errors.ts';
import { kindOf } from '../../model/objects/kinds.ts';
import { formatPlace, InputError } from '../input-error.ts';
import type { Entry } from './admit.ts';

/** What a dump holds has been admitted already, and a hook may be gone before the other object comes. */
export function clashesAmong(entries: readonly Entry[]): InputError[] {
  const errors: InputError[] = [];
  const earlierByKind = new Map<string, Entry[]>();
  for (const entry of entries) {
    const { object, placeOf } = entry;
    const kind = kindOf(object);
    const definition = kindDefinitions.get(kind);
    if (!definition?.checkAmong || isHook(object)) continue;
    // Most ask for nothing, and so would not even clash with a copy of themselves.
    if (definition.checkAmong(object, [object]).length === 0) continue;
    const earlier = earlierByKind.get(kind) ?? [];
    earlierByKind.set(kind, earlier);
    for (const other of object.metadata.uid ? [] : earlier) {
      const [error] = definition.checkAmong(object, [other.object]);
      if (!error) continue;
      const cause = `${kind} ${object.metadata.name}: ${formatPath(error.path)}: ${error.message}`;
      const holder = `${kind} ${other.object.metadata.name} at ${formatPlace(other.placeOf([]))}`;
      errors.push(new InputError(`${cause}, to ${holder}`, placeOf(error.path)));
      break;
    }
    earlier.push(entry);
  }
  return errors;
}
