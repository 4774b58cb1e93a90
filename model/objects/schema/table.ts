// The form of the generated tables in this folder, which hold facts of upstream's schema. `npm run update:schema`
// rewrites them from a real API server.

export interface FieldFacts {
  /** A scalar or the name of a struct, with `[]` after it for a list and `{}` for a map. */
  readonly type: string;
  /** What the server writes for it when it is absent: its type's zero value, or null. Most fields are left out. */
  readonly absent?: 'zero' | 'null';
  /** Whether 0, false or the empty string is a value of its own. Otherwise it is the same as absence. */
  readonly pointer?: true;
  readonly required?: true;
  readonly default?: unknown;
  /** Its values, or those of its items. */
  readonly enum?: readonly string[];

  /** A strategic merge patch merges the list by this field of its items, or if that is empty, by their values. */
  readonly mergeKey?: string;
  /** `kubectl apply` clears the fields of it, or of its items, that the manifest does not name. */
  readonly retainKeys?: true;
  /** A strategic merge patch replaces it whole, although it is no list. */
  readonly replace?: true;

  /** Server-side apply merges the list by these fields of its items, or with none, by their values. */
  readonly keys?: readonly string[];
  /** Server-side apply owns the struct or map, or each item of the list, whole. */
  readonly atomic?: true;
}

/** Structs by name. A field with no other fact is just its type. */
export type StructTable = Readonly<Record<string, Readonly<Record<string, string | FieldFacts>>>>;

/** A `StructTable` with each struct as JSON, so that a check pays only for those that its input has. */
export type StructTexts = Readonly<Record<string, string>>;

export interface SubresourceFacts {
  readonly verbs: readonly string[];
  readonly kind: string;
  /** If it is not its resource's. */
  readonly apiVersion?: string;
}

export interface ResourceFacts {
  readonly kind: string;
  readonly apiVersion: string;
  readonly plural: string;
  readonly namespaced: boolean;
  /** Its struct, if that is not named as the kind is. */
  readonly struct?: string;
  readonly shortNames?: readonly string[];
  readonly categories?: readonly string[];
  /** If it lacks some. */
  readonly verbs?: readonly string[];
  readonly subresources?: Readonly<Record<string, SubresourceFacts>>;
}

export const ALL_VERBS: readonly string[] = [
  'create',
  'delete',
  'deletecollection',
  'get',
  'list',
  'patch',
  'update',
  'watch',
];

/** The merge key of a list of scalars, which is merged as a set. */
export const BY_VALUE = '';
