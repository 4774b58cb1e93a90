// A CustomResourceDefinition. Upstream: apiextensions-apiserver/pkg/apis/apiextensions/validation.
import type { DefinitionSpec, DefinitionVersion, PrinterColumn, Schema } from '../../objects/definitions.ts';
import { isRecord } from '../../objects/edit.ts';
import type { ApiObject } from '../../objects/meta.ts';
import type { Webhook } from '../../objects/webhook.ts';
import { all, among, at, cached, distinct, each, type Errors, NONE, oneOf, refuse, required } from './errors.ts';
import { immutable } from './immutable.ts';
import { dnsSubdomain, serviceName, stated } from './names.ts';
import { checkRootSchema } from './schema.ts';
import { checkClient, checkReviewVersions } from './webhooks.ts';

export type Status = Readonly<{
  acceptedNames?: Partial<DefinitionSpec['names']>;
  storedVersions?: readonly string[];
  conditions?: readonly object[];
}>;
type Conversion = Readonly<{
  strategy?: string;
  webhook?: Readonly<{ clientConfig?: Webhook['clientConfig']; conversionReviewVersions?: readonly string[] }>;
}>;
type Spec = DefinitionSpec & Readonly<{ conversion?: Conversion; preserveUnknownFields?: boolean }>;
export type Definition = ApiObject & Readonly<{ spec: Spec; status?: Status }>;

const APPROVAL = 'api-approved.kubernetes.io';

const COLUMN_TYPES = ['integer', 'number', 'string', 'boolean', 'date'];
const COLUMN_FORMATS = ['int32', 'int64', 'float', 'double', 'byte', 'date', 'date-time', 'password'];

function checkColumn({ name, type, format, jsonPath }: PrinterColumn): Errors {
  return all(
    at('name', required(name)),
    at('type', among(type ?? '', ...COLUMN_TYPES)),
    at('format', oneOf(format, ...COLUMN_FORMATS)),
    refuse(!jsonPath?.startsWith('.'), 'jsonPath', "must begin with '.'"),
  );
}

function checkSelectable(jsonPath: string | undefined, root: Schema | undefined): Errors {
  const [start, ...names] = jsonPath?.split('.') ?? [];
  const field = names.reduce(
    (schema, name) => schema?.properties?.[name] ?? (schema?.additionalProperties as Schema),
    root,
  );
  const isSelectable = start === '' && names[0] !== 'metadata' && /^(string|boolean|integer)$/.test(field?.type ?? '');
  return refuse(!isSelectable, 'jsonPath', 'must lead to a string, a boolean or an integer of the schema');
}

function checkVersion(version: DefinitionVersion): Errors {
  const { name, schema, subresources, deprecated, deprecationWarning } = version;
  const scale = subresources?.scale;
  const checkPath = (field: 'specReplicasPath' | 'statusReplicasPath', root: string): Errors =>
    refuse(scale && !scale[field]?.startsWith(root), `subresources.scale.${field}`, `must be a path under ${root}`);
  return all(
    at('name', all(required(name), serviceName(name))),
    at('schema.openAPIV3Schema', checkRootSchema(schema?.openAPIV3Schema)),
    checkPath('specReplicasPath', '.spec.'),
    checkPath('statusReplicasPath', '.status.'),
    refuse(
      !!scale?.labelSelectorPath && !/^\.(spec|status)\./.test(scale.labelSelectorPath),
      'subresources.scale.labelSelectorPath',
      'must be a path under .spec. or .status.',
    ),
    refuse(deprecationWarning !== undefined && !deprecated, 'deprecationWarning', 'needs deprecated: true'),
    at('additionalPrinterColumns', each(version.additionalPrinterColumns, checkColumn)),
    at(
      'selectableFields',
      each(version.selectableFields, ({ jsonPath }) => checkSelectable(jsonPath, schema?.openAPIV3Schema)),
    ),
  );
}

export function checkNames({
  kind,
  listKind,
  plural,
  singular,
  shortNames,
  categories,
}: Partial<DefinitionSpec['names']> = {}): Errors {
  return all(
    at('kind', serviceName(kind?.toLowerCase())),
    at('listKind', serviceName(listKind?.toLowerCase())),
    refuse(!!kind && kind === listKind, 'listKind', 'must differ from kind'),
    at('plural', serviceName(plural)),
    at('singular', serviceName(singular)),
    at('shortNames', each(shortNames, stated(serviceName))),
    at('categories', each(categories, stated(serviceName))),
  );
}

function checkConversion({ strategy, webhook }: Conversion = {}): Errors {
  const { clientConfig, conversionReviewVersions: versions } = webhook ?? {};
  if (strategy === 'Webhook')
    return all(
      at('webhook.clientConfig', checkClient(clientConfig)),
      at('webhook.conversionReviewVersions', checkReviewVersions(versions)),
    );
  return all(
    at('strategy', among(strategy, 'None', 'Webhook')),
    refuse(!!clientConfig || !!versions?.length, 'webhook', 'may not be set unless the strategy is Webhook'),
  );
}

const checkSpec = cached(({ group, scope, names, versions, conversion, preserveUnknownFields }: Partial<Spec>) => {
  const once = distinct('version');
  return all(
    at('group', all(required(group), dnsSubdomain(group))),
    refuse(!!group && !group.includes('.'), 'group', 'must be a domain with at least one dot'),
    at('scope', all(required(scope), oneOf(scope, 'Namespaced', 'Cluster'))),
    at('names.kind', required(names?.kind)),
    at('names.plural', required(names?.plural)),
    at('names', checkNames(names)),
    refuse(
      preserveUnknownFields,
      'preserveUnknownFields',
      'may not be true; a schema has x-kubernetes-preserve-unknown-fields',
    ),
    at('conversion', checkConversion(conversion)),
    at(
      'versions',
      each(versions, (version) => all(checkVersion(version), at('name', once(version.name)))),
    ),
    refuse(
      versions?.filter(({ storage }) => storage).length !== 1,
      'versions',
      'must have exactly one with storage: true',
    ),
  );
});

export function checkDefinition({ metadata, spec }: Definition): Errors {
  const errors = at('spec', isRecord(spec) ? checkSpec(spec) : required(undefined));
  if (errors.length > 0) return errors;
  const name = `${spec.names.plural}.${spec.group}`;
  const isProtected = /(^|\.)(k8s|kubernetes)\.io$/.test(spec.group);
  return all(
    refuse(metadata.name !== name, 'metadata.name', `must be ${name}`),
    refuse(
      isProtected && !metadata.annotations?.[APPROVAL],
      ['metadata', 'annotations', APPROVAL],
      `is required in ${spec.group}`,
    ),
  );
}

export function checkDefinitionUpdate(next: Definition, previous: Definition): Errors {
  const errors = checkDefinition(next);
  if (errors.length > 0) return errors;
  const dropped = previous.status?.storedVersions?.find(
    (name) => !next.spec.versions.some((each) => each.name === name),
  );
  return all(
    at('spec', immutable('CustomResourceDefinitionSpec', next.spec, previous.spec, 'scope')),
    at('spec.names', immutable('CustomResourceDefinitionNames', next.spec.names, previous.spec.names, 'kind')),
    dropped ? refuse(true, 'spec.versions', `must keep ${dropped}, which is in status.storedVersions`) : NONE,
  );
}
