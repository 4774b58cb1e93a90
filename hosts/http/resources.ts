// The resources that a server has: each kind in each version that its release, or its definition, serves.
import { kindDefinitions, selectableFields } from '../../model/kinds/index.ts';
import type { CustomKind, PrinterColumn } from '../../model/objects/definitions.ts';
import { apiGroup, builtInKinds, type KindInfo } from '../../model/objects/kinds.ts';
import { memoize } from '../../model/objects/memo.ts';
import { resources } from '../../model/objects/schema/resources.ts';
import { ALL_VERBS, type ResourceFacts } from '../../model/objects/schema/table.ts';
import { servedVersions, serves } from '../../model/releases/api-versions.ts';
import { releaseNamed } from '../../model/releases/index.ts';
import type { ServedKinds } from './http.ts';

export interface Resource extends ResourceFacts {
  /** The model's name for its kind, as `kindOf` gives it. */
  readonly id: string;
  readonly isCustom: boolean;
  readonly singular?: string;
  readonly listKind?: string;
  /** The fields that a selector may name, with their names in the stored version. */
  readonly selectable: ReadonlyMap<string, string>;
  readonly printerColumns?: readonly PrinterColumn[];
}

const asNamed = (fields: readonly string[]): Map<string, string> => new Map(fields.map((field) => [field, field]));

function builtIn(facts: ResourceFacts, apiVersion: string, release: string): Resource {
  const renamed = kindDefinitions.get(facts.kind)?.versions?.[apiVersion]?.selectable;
  const selectable = renamed
    ? new Map([...asNamed(selectableFields('')), ...Object.entries(renamed)])
    : asNamed(selectableFields(facts.kind));
  if (['Node', 'Namespace', 'ResourceSlice', 'CertificateSigningRequest'].includes(facts.kind))
    selectable.delete('metadata.namespace');
  const lacks = (what: string): boolean => releaseNamed(release).http.lacks.includes(`${facts.kind} ${what}`);
  for (const field of selectable.keys()) if (lacks(field)) selectable.delete(field);
  const verbs = (facts.verbs ?? ALL_VERBS).filter((verb) => !lacks(verb));
  return { ...facts, verbs, apiVersion, id: facts.kind, isCustom: false, selectable };
}

/** A version that the table lacks is described as its kind's in the same group is. */
function factsFor(kind: string, apiVersion: string): ResourceFacts | undefined {
  const ofKind = resources.filter((each) => each.kind === kind);
  return (
    ofKind.find((each) => each.apiVersion === apiVersion) ??
    ofKind.find((each) => apiGroup(each.apiVersion) === apiGroup(apiVersion)) ??
    ofKind[0]
  );
}

function builtInsOf(release: string): Resource[] {
  const kinds = [...new Set(resources.map(({ kind }) => kind))];
  return kinds.flatMap((kind) => {
    const versions = servedVersions(release, kind);
    const current = resources.find((each) => each.kind === kind)?.apiVersion ?? '';
    // The releases' table knows the kinds that are not stored only where they changed.
    const isNew = kind === 'SelfSubjectReview' && !serves(release, current, kind);
    if (!builtInKinds.has(kind) && !isNew && !versions.includes(current)) versions.unshift(current);
    return versions.map((apiVersion) => builtIn(factsFor(kind, apiVersion) as ResourceFacts, apiVersion, release));
  });
}

const WRITABLE = ['get', 'patch', 'update'];

/** Kubernetes' order of versions: v2, v1, v1beta2, v1beta1, v1alpha1, and then any other name. */
function rank(version: string): number {
  const [, major, stage, minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
  return major ? (stage === 'alpha' ? 1 : stage ? 2 : 3) * 1e8 + Number(major) * 1e4 + Number(minor) : 0;
}

export const byPreference = (a: string, b: string): number => rank(b) - rank(a) || (a < b ? -1 : 1);

/** A kind with no definition in the input has one version, which has a status. */
function customResources([id, info]: readonly [string, KindInfo | CustomKind]): Resource[] {
  const { kind, plural, namespaced, shortNames } = info;
  const common = { id, kind, plural, namespaced, shortNames, isCustom: true };
  const status = { verbs: WRITABLE, kind };
  if (!('versions' in info))
    return [
      { ...common, apiVersion: info.apiVersion, subresources: { status }, selectable: asNamed(selectableFields('')) },
    ];
  const scale = { verbs: WRITABLE, kind: 'Scale', apiVersion: 'autoscaling/v1' };
  const { singular, listKind, categories } = info.names;
  return info.versions
    .filter(({ served }) => served)
    .map(({ name, subresources, selectableFields: own = [], additionalPrinterColumns }) => ({
      ...common,
      singular,
      listKind,
      categories,
      apiVersion: `${apiGroup(info.apiVersion)}/${name}`,
      subresources: { ...(subresources?.status && { status }), ...(subresources?.scale && { scale }) },
      selectable: asNamed([...selectableFields(''), ...own.map(({ jsonPath }) => jsonPath.slice(1))]),
      printerColumns: additionalPrinterColumns,
    }));
}

type Index = ReadonlyMap<string, Resource>;

const indexOf = (list: readonly Resource[]): Index =>
  new Map(list.map((resource) => [`${resource.apiVersion}/${resource.plural}`, resource]));

const byRelease = new Map<string, Index>();

function builtInIndex(release: string): Index {
  let index = byRelease.get(release);
  if (!index) byRelease.set(release, (index = indexOf(builtInsOf(release))));
  return index;
}

const customIndex = memoize((kinds: ServedKinds) =>
  indexOf([...kinds].filter(([id]) => !builtInKinds.has(id)).flatMap(customResources)),
);

export function resourceAt(
  kinds: ServedKinds,
  release: string,
  apiVersion: string,
  plural: string,
): Resource | undefined {
  const path = `${apiVersion}/${plural}`;
  return builtInIndex(release).get(path) ?? customIndex(kinds).get(path);
}

export function allResources(kinds: ServedKinds, release: string): Resource[] {
  return [...builtInIndex(release).values(), ...customIndex(kinds).values()];
}
