// The types of the built-in kinds' fields, as a tree that is unfolded from the generated table where it is walked.
import { resources } from './resources.ts';
import { structs } from './structs.ts';
import type { FieldFacts, StructTable } from './table.ts';

const SCALARS = ['string', 'bytes', 'bool', 'int32', 'int64', 'intOrString', 'quantity', 'time', 'microTime'] as const;
export type Scalar = (typeof SCALARS)[number];

/** A field's type, with the facts of that field. */
export interface Type extends FieldFacts {
  /** `any` is whatever JSON holds. */
  readonly shape: Scalar | 'struct' | 'list' | 'map' | 'any';
  /** Set for a field that a release does not know, or drops because its feature gate is off. */
  readonly lacking?: 'unknown' | 'gated';
  /** Those of a struct. */
  fields(): ReadonlyMap<string, Type>;
  /** The type of a list's items, or of a map's values. */
  item(): Type;
}

const NO_FIELDS: ReadonlyMap<string, Type> = new Map();

export const ANY: Type = { type: 'any', shape: 'any', fields: () => NO_FIELDS, item: () => ANY };

function shapeOf(type: string): Type['shape'] {
  if (type.endsWith('[]')) return 'list';
  if (type.endsWith('{}')) return 'map';
  return type === 'any' ? type : (SCALARS.find((scalar) => scalar === type) ?? 'struct');
}

/** Asked about a `Struct.field`. */
export type Lacks = (field: string) => Type['lacking'];

/** Gives the type of each name that a table, or the table of built-in structs, defines. */
export function typesIn(table: StructTable, lacks?: Lacks): (name: string) => Type {
  const unfolded = new Map<string, ReadonlyMap<string, Type>>();

  function fieldsOf(struct: string): ReadonlyMap<string, Type> {
    let fields = unfolded.get(struct);
    if (!fields) {
      const entries = Object.entries(table[struct] ?? (JSON.parse(structs[struct] ?? '{}') as StructTable[string]));
      fields = new Map(
        entries.map(([name, facts]) => [
          name,
          typeOf(typeof facts === 'string' ? { type: facts } : facts, lacks?.(`${struct}.${name}`)),
        ]),
      );
      unfolded.set(struct, fields);
    }
    return fields;
  }

  function typeOf(facts: FieldFacts, lacking?: Type['lacking']): Type {
    const shape = shapeOf(facts.type);
    let item: Type | undefined;
    const itemType = (): Type =>
      typeOf({
        type: facts.type.slice(0, -2),
        enum: facts.enum,
        ...(shape === 'list' && { atomic: facts.atomic, retainKeys: facts.retainKeys }),
      });
    return {
      ...facts,
      shape,
      lacking,
      fields: () => (shape === 'struct' ? fieldsOf(facts.type) : NO_FIELDS),
      item: () => (item ??= shape === 'list' || shape === 'map' ? itemType() : ANY),
    };
  }

  const named = new Map<string, Type>();
  return (name) => {
    let type = named.get(name);
    if (!type) named.set(name, (type = typeOf({ type: name })));
    return type;
  };
}

export const typeNamed = typesIn({});

/** The type of a struct's field, or of a map's entry. `ANY` if it has no such field. */
export function typeAt(type: Type, name: string): Type {
  return type.shape === 'map' ? type.item() : (type.fields().get(name) ?? ANY);
}

/** What is known of any object. `*` stands for all other fields. */
export const ANY_OBJECT = typesIn({
  Object: { apiVersion: 'string', kind: 'string', metadata: 'ObjectMeta', '*': 'any' },
})('Object');

const structOfKind = new Map(
  Object.entries({
    Scale: 'Scale',
    Eviction: 'Eviction',
    DeleteOptions: 'DeleteOptions',
    TokenRequest: 'authentication.v1.TokenRequest',
  }),
);
for (const { kind, apiVersion, struct = kind } of resources.toReversed())
  structOfKind.set(kind, struct).set(`${apiVersion} ${kind}`, struct);

/** `kind` is as `kindOf` gives it. A version that the table lacks is read as the stored one. */
export function typeOfKind(kind: string, apiVersion?: string, named = typeNamed): Type {
  const struct = (apiVersion && structOfKind.get(`${apiVersion} ${kind}`)) || structOfKind.get(kind);
  return struct ? named(struct) : ANY_OBJECT;
}
