// The three kinds of patch that need no field manager. The result shares with its input whatever the patch left alone.
import { isRecord } from '../objects/edit.ts';
import type { ApiObject } from '../objects/meta.ts';
import { typeOfKind } from '../objects/schema/types.ts';
import { jsonPatch } from './patch/json.ts';
import { mergePatch } from './patch/merge.ts';
import { PatchError } from './patch/patch-error.ts';
import { strategicPatch } from './patch/strategic.ts';
import type { PatchType } from './requests.ts';

export { PatchError };

/** Throws a `PatchError` if the patch is malformed or does not fit. */
export function applyPatch<T extends ApiObject>(object: T, patchType: PatchType, patch: unknown): T {
  let result: unknown;
  if (patchType === 'json') result = jsonPatch(object, patch);
  else if (!isRecord(patch)) throw new PatchError(`a ${patchType} patch must be an object`, true);
  else
    result =
      patchType === 'merge'
        ? mergePatch(object, patch)
        : strategicPatch(typeOfKind(object.kind, object.apiVersion), object, patch);
  if (!isRecord(result) || !isRecord(result.metadata)) throw new PatchError('the patch leaves no metadata', true);
  return result as T;
}
