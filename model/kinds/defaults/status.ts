// The shape in which a status is stored: most counts are left out at zero, and a few never are.
import { fieldSet, fill, type Json, omitEmpty } from '../../objects/edit.ts';
import { type KindDefinition, specChanged } from '../kind.ts';

export function statusShape(omitted: string, always: Json = {}): (status: Json) => Json {
  const fields = fieldSet(`conditions observedGeneration ${omitted}`);
  return (status) => fill(omitEmpty(status, fields), always);
}

/** For a kind whose controller reports on each generation of its spec. */
export function reportedStatus(
  statusDefaults: (status: Json) => Json,
): Pick<KindDefinition, 'statusDefaults' | 'initialStatus' | 'isNewGeneration'> {
  const status = Object.freeze(statusDefaults({}));
  return { statusDefaults, initialStatus: () => status, isNewGeneration: specChanged };
}
