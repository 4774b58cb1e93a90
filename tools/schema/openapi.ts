// Reads a server's discovery and OpenAPI documents into the form of the schema table.
import type { Client } from '../../conformance/client.ts';
import { ALL_VERBS, type FieldFacts, type ResourceFacts } from '../../model/objects/schema/table.ts';

export type Structs = Record<string, Record<string, FieldFacts>>;

export interface OpenApiSchema {
  $ref?: string;
  allOf?: OpenApiSchema[];
  type?: string;
  format?: string;
  items?: OpenApiSchema;
  additionalProperties?: OpenApiSchema;
  properties?: Record<string, OpenApiSchema>;
  required?: string[];
  default?: unknown;
  enum?: string[];
  'x-kubernetes-group-version-kind'?: { group: string; version: string; kind: string }[];
  'x-kubernetes-list-type'?: string;
  'x-kubernetes-list-map-keys'?: string[];
  'x-kubernetes-map-type'?: string;
  'x-kubernetes-patch-merge-key'?: string;
  'x-kubernetes-patch-strategy'?: string;
}
export type Schemas = Record<string, OpenApiSchema>;

interface Discovered {
  name: string;
  kind: string;
  namespaced: boolean;
  verbs: string[];
  group?: string;
  version?: string;
  shortNames?: string[];
  categories?: string[];
}

/** The types that encode themselves. A definition's own schemas are walked by the code for custom resources. */
const OPAQUE: Readonly<Record<string, string>> = {
  Quantity: 'quantity',
  IntOrString: 'intOrString',
  Time: 'time',
  MicroTime: 'microTime',
  FieldsV1: 'any',
  RawExtension: 'any',
  JSONSchemaProps: 'any',
};
/** Bodies that are no resource's own. */
const OTHER_BODIES = ['Scale', 'Eviction', 'TokenRequest', 'DeleteOptions'];

const shortName = (id: string): string => id.slice(id.lastIndexOf('.') + 1);
export const referenceOf = (schema: OpenApiSchema): string | undefined =>
  (schema.allOf?.[0] ?? schema).$ref?.split('/').at(-1);

export function definitionOf(schemas: Schemas, apiVersion: string | undefined, wanted: string): string | undefined {
  return Object.keys(schemas).find((id) =>
    schemas[id]?.['x-kubernetes-group-version-kind']?.some(
      ({ group, version, kind }) => kind === wanted && [group, version].filter(Boolean).join('/') === apiVersion,
    ),
  );
}

function resourcesIn(apiVersion: string, discovered: readonly Discovered[]): ResourceFacts[] {
  const subresourcesOf = (plural: string): ResourceFacts['subresources'] => {
    const entries = discovered
      .filter(({ name }) => name.startsWith(`${plural}/`))
      .map(({ name, verbs, kind, group, version }) => [
        name.slice(plural.length + 1),
        { verbs, kind, apiVersion: group && `${group}/${version}` },
      ]);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
  return discovered
    .filter(({ name }) => !name.includes('/'))
    .map(({ name: plural, kind, namespaced, shortNames, categories, verbs }) => ({
      kind,
      apiVersion,
      plural,
      namespaced,
      shortNames,
      categories,
      verbs: verbs.length < ALL_VERBS.length ? verbs : undefined,
      subresources: subresourcesOf(plural),
    }));
}

/** Collects the structs that `typeOf` meets, each under its short name unless another has that too. */
function collector(schemas: Schemas): { structs: Structs; ids: Map<string, string>; nameOf(id: string): string } {
  const structs: Structs = {};
  const ids = new Map<string, string>();

  function nameOf(id: string): string {
    const opaque = OPAQUE[shortName(id)];
    if (opaque) return opaque;
    const isShared = Object.keys(schemas).some((other) => other !== id && shortName(other) === shortName(id));
    const name = isShared ? id.split('.').slice(-3).join('.') : shortName(id);
    if (structs[name]) return name;
    ids.set(name, id);
    const { properties = {}, required = [] } = schemas[id] ?? {};
    const fields = (structs[name] = {} as Structs[string]);
    for (const [field, schema] of Object.entries(properties)) fields[field] = factsOf(schema, required.includes(field));
    return name;
  }

  function typeOf(schema: OpenApiSchema): string {
    const reference = referenceOf(schema);
    if (reference) return nameOf(reference);
    if (schema.items) return `${typeOf(schema.items)}[]`;
    if (schema.additionalProperties) return `${typeOf(schema.additionalProperties)}{}`;
    if (schema.type === 'string') return schema.format === 'byte' ? 'bytes' : 'string';
    if (schema.type === 'integer') return schema.format ?? 'int64';
    return schema.type === 'boolean' ? 'bool' : 'any';
  }

  function factsOf(schema: OpenApiSchema, required: boolean): FieldFacts {
    const strategies = schema['x-kubernetes-patch-strategy']?.split(',') ?? [];
    const listType = schema['x-kubernetes-list-type'];
    const mergeKey = strategies.includes('merge') ? (schema['x-kubernetes-patch-merge-key'] ?? '') : undefined;
    const keys = listType === 'map' ? schema['x-kubernetes-list-map-keys'] : listType === 'set' ? [] : undefined;
    const mapType =
      schema['x-kubernetes-map-type'] ?? schemas[referenceOf(schema.items ?? schema) ?? '']?.['x-kubernetes-map-type'];
    const isZero = ['""', '0', 'false', '{}'].includes(JSON.stringify(schema.default));
    return {
      type: typeOf(schema),
      absent: isZero ? 'zero' : undefined,
      required: required || undefined,
      default: isZero ? undefined : schema.default,
      enum: (schema.items ?? schema).enum,
      mergeKey,
      retainKeys: strategies.includes('retainKeys') || undefined,
      replace: strategies.includes('replace') || undefined,
      keys: listType === undefined && mergeKey !== undefined ? [mergeKey].filter(Boolean) : keys,
      atomic: mapType === 'atomic' || undefined,
    };
  }

  return { structs, ids, nameOf };
}

/** The resources come with each group's preferred version first. */
export async function readSchema(
  client: Client,
): Promise<{ resources: ResourceFacts[]; structs: Structs; ids: Map<string, string> }> {
  const get = async <T>(path: string): Promise<T> => (await client.http({ method: 'GET', path })).body as T;
  const { groups } = await get<{ groups: { versions: { groupVersion: string }[] }[] }>('/apis');
  const schemas: Schemas = {};
  const found: ResourceFacts[] = [];
  for (const apiVersion of ['v1', ...groups.flatMap(({ versions }) => versions.map((each) => each.groupVersion))]) {
    const path = `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}`;
    found.push(...resourcesIn(apiVersion, (await get<{ resources: Discovered[] }>(path)).resources));
    Object.assign(schemas, (await get<{ components: { schemas: Schemas } }>(`/openapi/v3${path}`)).components.schemas);
  }

  const { structs, ids: named, nameOf } = collector(schemas);
  const resources = found.map((resource) => {
    const id = definitionOf(schemas, resource.apiVersion, resource.kind);
    if (!id) throw new Error(`the server has no schema for ${resource.apiVersion} ${resource.kind}`);
    const struct = nameOf(id);
    return { ...resource, struct: struct === resource.kind ? undefined : struct };
  });
  for (const id of Object.keys(schemas)) if (OTHER_BODIES.includes(shortName(id))) nameOf(id);
  return { resources, structs, ids: named };
}
