// What a CustomResourceDefinition must hold for its kind to be served, and its schemas to be safe to walk.
// Upstream: apiextensions-apiserver/pkg/apis/apiextensions/validation, which asks for much more.
import type { DefinitionSpec, DefinitionVersion, Schema } from '../objects/definitions.ts';
import { isRecord } from '../objects/edit.ts';
import type { ApiObject } from '../objects/meta.ts';
import type { KindDefinition } from './kind.ts';
import {
  all,
  at,
  cached,
  each,
  eachEntry,
  type Errors,
  fail,
  NONE,
  oneOf,
  refuse,
  required,
} from './validation/errors.ts';

const LISTS = ['required', 'enum', 'x-kubernetes-list-map-keys'] as const;

function checkSchema(schema: Schema | undefined): Errors {
  if (schema === undefined) return NONE;
  if (!isRecord(schema as unknown)) return fail('must be a schema');
  const { type, properties, additionalProperties: others, items } = schema;
  return all(
    at('type', oneOf(type, 'object', 'array', 'string', 'integer', 'number', 'boolean')),
    ...LISTS.map((name) =>
      refuse(schema[name] !== undefined && !Array.isArray(schema[name]), [name], 'must be a list'),
    ),
    at(
      'properties',
      eachEntry(properties, (_name, inner) => checkSchema(inner)),
    ),
    at('additionalProperties', typeof others === 'boolean' ? NONE : checkSchema(others)),
    at('items', checkSchema(items)),
  );
}

function checkVersion({ name, schema, subresources }: DefinitionVersion): Errors {
  const scale = subresources?.scale;
  const checkPath = (field: 'specReplicasPath' | 'statusReplicasPath', root: string): Errors =>
    refuse(scale && !scale[field]?.startsWith(root), `subresources.scale.${field}`, `must be a path under ${root}`);
  return all(
    at('name', required(name)),
    at('schema.openAPIV3Schema', checkSchema(schema?.openAPIV3Schema)),
    checkPath('specReplicasPath', '.spec.'),
    checkPath('statusReplicasPath', '.status.'),
  );
}

const checkSpec = cached(({ group, scope, names, versions }: Partial<DefinitionSpec>) =>
  all(
    at('group', required(group)),
    at('scope', oneOf(scope, 'Namespaced', 'Cluster')),
    at('names.kind', required(names?.kind)),
    at('names.plural', required(names?.plural)),
    refuse(names?.shortNames && !Array.isArray(names.shortNames), 'names.shortNames', 'must be a list'),
    at('versions', each(versions, checkVersion)),
  ),
);

export function checkDefinition({ spec }: ApiObject): Errors {
  return at('spec', isRecord(spec) ? checkSpec(spec) : required(undefined));
}

export const customResourceDefinitionKind: KindDefinition = {
  kind: 'CustomResourceDefinition',
  check: checkDefinition,
};
