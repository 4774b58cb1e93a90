// Object metadata and label selectors. Upstream: apimachinery/pkg/api/validation/objectmeta.go.
import type { Labels, ObjectMeta, OwnerReference } from '../../objects/meta.ts';
import type { LabelSelector, Requirement } from '../../objects/selectors.ts';
import { all, at, cached, each, eachEntry, type Errors, fail, NONE, oneOf, refuse, required } from './errors.ts';
import { dnsLabel, labelText, type NameRule, qualifiedName } from './names.ts';

const MAX_ANNOTATION_BYTES = 256 * 1024;

export const checkLabels = cached((labels: Labels) =>
  eachEntry(labels, (key, value) => all(qualifiedName(key), labelText(value))),
);

export const checkAnnotations = cached((annotations: Labels) => {
  let size = 0;
  const errors = eachEntry(annotations, (key, value) => {
    if (typeof value !== 'string') return fail('must be a string');
    size += key.length + value.length;
    return qualifiedName(key.toLowerCase());
  });
  return size > MAX_ANNOTATION_BYTES ? fail(`may hold at most ${MAX_ANNOTATION_BYTES} bytes`) : errors;
});

// Not cached: each pod has a list of its own.
function checkOwners(owners: readonly OwnerReference[] | undefined): Errors {
  if (owners === undefined) return NONE;
  let controllers = 0;
  for (const [index, owner] of owners.entries()) {
    if (!owner.apiVersion || !owner.kind || !owner.name || !owner.uid)
      return at([index], fail('needs apiVersion, kind, name and uid'));
    if (owner.controller) controllers++;
  }
  return controllers > 1 ? fail('may name only one controller') : NONE;
}

const checkFinalizers = cached((finalizers: readonly string[]) =>
  finalizers.includes('orphan') && finalizers.includes('foregroundDeletion')
    ? fail('may not hold both orphan and foregroundDeletion')
    : each(finalizers, qualifiedName),
);

export function checkMetadata(metadata: ObjectMeta, checkName: NameRule): Errors {
  const { name, generateName } = metadata;
  return all(
    name || !generateName
      ? at('name', all(required(name), checkName(name)))
      : at('generateName', checkName(generateName.replace(/-$/, 'a'))),
    at('namespace', dnsLabel(metadata.namespace)),
    at('labels', checkLabels(metadata.labels)),
    at('annotations', checkAnnotations(metadata.annotations)),
    at('ownerReferences', checkOwners(metadata.ownerReferences)),
    at('finalizers', checkFinalizers(metadata.finalizers)),
  );
}

export function checkMetadataUpdate(next: ObjectMeta, previous: ObjectMeta): Errors {
  if (next === previous) return NONE;
  const { labels, annotations, ownerReferences, finalizers } = next;
  const addsFinalizer =
    previous.deletionTimestamp !== undefined && finalizers?.some((name) => !previous.finalizers?.includes(name));
  return all(
    labels === previous.labels ? NONE : at('labels', checkLabels(labels)),
    annotations === previous.annotations ? NONE : at('annotations', checkAnnotations(annotations)),
    ownerReferences === previous.ownerReferences ? NONE : at('ownerReferences', checkOwners(ownerReferences)),
    finalizers === previous.finalizers ? NONE : at('finalizers', checkFinalizers(finalizers)),
    refuse(addsFinalizer, 'finalizers', 'no finalizer may be added to an object that is being deleted'),
  );
}

/** Only selectors of nodes take Gt and Lt. */
export function checkRequirement({ key, operator, values = [] }: Requirement, ...moreOperators: string[]): Errors {
  const wanted = operator === 'In' || operator === 'NotIn';
  const forbidden = operator === 'Exists' || operator === 'DoesNotExist';
  return all(
    at('key', qualifiedName(key)),
    at('operator', all(required(operator), oneOf(operator, 'In', 'NotIn', 'Exists', 'DoesNotExist', ...moreOperators))),
    refuse(wanted && values.length === 0, 'values', `is required with ${operator}`),
    refuse(forbidden && values.length > 0, 'values', `must be empty with ${operator}`),
    refuse(moreOperators.includes(operator) && values.length !== 1, 'values', `must hold one value with ${operator}`),
  );
}

export const checkSelector = cached(({ matchLabels, matchExpressions }: LabelSelector) =>
  all(
    at('matchLabels', checkLabels(matchLabels)),
    at(
      'matchExpressions',
      each(matchExpressions, (item) => all(checkRequirement(item), at('values', each(item.values, labelText)))),
    ),
  ),
);
