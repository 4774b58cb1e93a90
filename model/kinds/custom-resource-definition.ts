// Upstream: apiextensions-apiserver/pkg/apis/apiextensions. Its controllers establish a definition within milliseconds,
// so here the write itself does. Leaves out conflicts of names, and the checks of defaults and of the types in CEL rules.
import type { DefinitionSpec, DefinitionVersion } from '../objects/definitions.ts';
import { fill, isRecord, type Json, withFields, within } from '../objects/edit.ts';
import type { ApiObject } from '../objects/meta.ts';
import { toTimestamp } from '../objects/time.ts';
import { type KindDefinition, specChanged } from './kind.ts';
import { all, at, cached, distinct, each, type Errors, NONE, oneOf, refuse, required } from './validation/errors.ts';
import { immutable } from './validation/immutable.ts';
import { dnsSubdomain, serviceName } from './validation/names.ts';
import { checkRootSchema } from './validation/schema.ts';

type Status = Readonly<{ acceptedNames?: object; storedVersions?: readonly string[]; conditions?: readonly object[] }>;
type Definition = ApiObject & Readonly<{ spec: DefinitionSpec; status?: Status }>;

const APPROVAL = 'api-approved.kubernetes.io';

function specDefaults(spec: Json): Json {
  const named = (names: Json): Json =>
    typeof names.kind === 'string'
      ? fill(names, { singular: names.kind.toLowerCase(), listKind: `${names.kind}List` })
      : names;
  return fill(within(spec, 'names', named), { conversion: { strategy: 'None' } });
}

function checkVersion({ name, schema, subresources }: DefinitionVersion): Errors {
  const scale = subresources?.scale;
  const checkPath = (field: 'specReplicasPath' | 'statusReplicasPath', root: string): Errors =>
    refuse(scale && !scale[field]?.startsWith(root), `subresources.scale.${field}`, `must be a path under ${root}`);
  return all(
    at('name', all(required(name), serviceName(name))),
    at('schema.openAPIV3Schema', checkRootSchema(schema?.openAPIV3Schema)),
    checkPath('specReplicasPath', '.spec.'),
    checkPath('statusReplicasPath', '.status.'),
  );
}

const checkSpec = cached(({ group, scope, names, versions }: Partial<DefinitionSpec>) => {
  const once = distinct('version');
  return all(
    at('group', all(required(group), dnsSubdomain(group))),
    refuse(!!group && !group.includes('.'), 'group', 'must be a domain with at least one dot'),
    at('scope', all(required(scope), oneOf(scope, 'Namespaced', 'Cluster'))),
    at('names.kind', all(required(names?.kind), serviceName(names?.kind?.toLowerCase()))),
    at('names.plural', all(required(names?.plural), serviceName(names?.plural))),
    at('names.singular', serviceName(names?.singular)),
    at('names.shortNames', each(names?.shortNames, serviceName)),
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

function check({ metadata, spec }: Definition): Errors {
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

function checkUpdate(next: Definition, previous: Definition): Errors {
  const errors = check(next);
  if (errors.length > 0) return errors;
  const dropped = previous.status?.storedVersions?.find(
    (name) => !next.spec.versions.some((each) => each.name === name),
  );
  return all(
    at('spec', immutable(next.spec, previous.spec, 'scope')),
    at('spec.names', immutable(next.spec.names, previous.spec.names, 'kind')),
    dropped ? refuse(true, 'spec.versions', `must keep ${dropped}, which is in status.storedVersions`) : NONE,
  );
}

function accepted({ spec, status = {} }: Definition): Status {
  const { storedVersions = [] } = status;
  const stored = spec?.versions?.find(({ storage }) => storage)?.name;
  const isKnown = !stored || storedVersions.includes(stored);
  return withFields(status, {
    acceptedNames: spec?.names,
    storedVersions: isKnown ? storedVersions : [...storedVersions, stored],
  });
}

function withPort<T extends object>(object: T, [field, ...rest]: readonly string[]): T {
  return field ? within(object, field, (inner) => withPort(inner, rest)) : fill(object, { port: 443 });
}

export const customResourceDefinitionKind: KindDefinition<Definition> = {
  kind: 'CustomResourceDefinition',
  finerDefaults: (definition) => withPort(definition, ['spec', 'conversion', 'webhook', 'clientConfig', 'service']),
  specDefaults,
  check,
  checkUpdate,
  initialStatus(definition, { now }) {
    const holding = { status: 'True', lastTransitionTime: toTimestamp(now) };
    const conditions = [
      { type: 'NamesAccepted', ...holding, reason: 'NoConflicts', message: 'no conflicts found' },
      {
        type: 'Established',
        ...holding,
        reason: 'InitialNamesAccepted',
        message: 'the initial names have been accepted',
      },
    ];
    return accepted({ ...definition, status: { conditions } });
  },
  prepareForUpdate: (next) => ({ ...next, status: accepted(next) }),
  isNewGeneration: specChanged,
  needsResourceVersion: true,
};
