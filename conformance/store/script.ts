// A script is a sequence of requests as plain data, which any server can be asked.
import type { Json } from '../../model/objects/edit.ts';
import type { DeleteOptions, Filter, PatchType, Subresource } from '../../model/apiserver/requests.ts';

/**
 * Servers hand out different UIDs, resourceVersions and names, so a step holds placeholders for them: `$uid` and
 * `$version` of the object's last reply, `$oldVersion` of its first, and `$generated` for the last generated name.
 */
export type ScriptedRequest = Readonly<
  { kind: string } & (
    | { verb: 'list'; filter: Filter }
    | { verb: 'get'; name: string; subresource?: Subresource }
    /** `edits` are merge patches to the kind's base object. */
    | { verb: 'create'; name: string; edits: readonly Json[] }
    /** Edits what a get returns just before, what the last reply held, or the base object. */
    | {
        verb: 'update';
        name: string;
        from: 'get' | 'memory' | 'base';
        edits: readonly Json[];
        subresource?: Subresource;
      }
    | { verb: 'patch'; name: string; patchType: PatchType; patch: unknown; subresource?: Subresource }
    /** Applies the base object, or only its name, with `edits`. */
    | {
        verb: 'apply';
        name: string;
        from: 'base' | 'nothing';
        edits: readonly Json[];
        fieldManager?: string;
        force?: boolean;
        subresource?: Subresource;
      }
    | { verb: 'scale'; name: string; by: 'update' | PatchType; replicas: number; preconditions?: Json }
    | { verb: 'delete' | 'evict'; name: string; options: DeleteOptions }
    | { verb: 'bind'; name: string; node: string; uid?: string }
  )
>;

export type Script = readonly ScriptedRequest[];

export const GENERATED = '$generated';
