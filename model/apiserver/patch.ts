// The three kinds of patch that need no field manager. The result shares with its input whatever the patch left alone.
import { isRecord, type Json, withoutNulls } from '../objects/edit.ts';
import { builtInKinds } from '../objects/kinds.ts';
import type { ApiObject } from '../objects/meta.ts';
import { typeOfKind } from '../objects/schema/types.ts';
import { jsonPatch } from './patch/json.ts';
import { mergePatch } from './patch/merge.ts';
import { PatchError } from './patch/patch-error.ts';
import { strategicPatch } from './patch/strategic.ts';
import type { PatchType } from './requests.ts';

export { PatchError };

/** The result may be of any shape. Throws a `PatchError` if the patch is malformed or does not fit. */
export function patchedFreely(object: ApiObject, patchType: PatchType, patch: unknown): Json {
  if (patchType !== 'json' && !isRecord(patch)) throw new PatchError(`a ${patchType} patch must be an object`, true);
  const result =
    patchType === 'json'
      ? jsonPatch(object, patch)
      : patchType === 'merge'
        ? mergePatch(object, patch)
        : strategicPatch(typeOfKind(object.kind, object.apiVersion), object, patch as Json);
  if (!isRecord(result)) throw new PatchError('the patch leaves no object', true);
  return result;
}

export function applyPatch<T extends ApiObject>(object: T, patchType: PatchType, patch: unknown): T {
  const result = patchedFreely(object, patchType, patch);
  if (!isRecord(result.metadata)) throw new PatchError('the patch leaves no metadata', true);
  return (patchType === 'json' && builtInKinds.has(object.kind) ? withoutNulls(result) : result) as T;
}
