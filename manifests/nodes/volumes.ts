// Where volumes let pods run, said as node affinity, so that made-up nodes get the names and labels that it takes.
import { produce } from 'immer';
import { present } from '../../model/objects/assert.ts';
import { isKind, podTemplateOf } from '../../model/objects/kinds.ts';
import { type ApiObject, keyOf } from '../../model/objects/meta.ts';
import { ZONE_LABEL } from '../../model/objects/node.ts';
import type { Pod, PodSpec } from '../../model/objects/pod.ts';
import { labelValueError } from '../../model/objects/selector-syntax.ts';
import type { NodeSelectorTerm } from '../../model/objects/selectors.ts';
import {
  CLAIM,
  claimKeysOf,
  classNameOf,
  defaultClassOf,
  type PersistentVolume,
  type PersistentVolumeClaim,
  type StorageClass,
  VOLUME,
} from '../../model/objects/storage.ts';
import { suits } from '../../model/objects/volume-matching.ts';
import { claimsIn } from '../objects/missing-storage.ts';

type Terms = readonly NodeSelectorTerm[];

/** Beyond this many alternatives, a workload's own affinity is left as it is. */
const MOST_TERMS = 64;
const BETA_ZONE = 'failure-domain.beta.kubernetes.io/zone';

function volumeTerms({ metadata: { labels }, spec }: PersistentVolume): Terms {
  const values = (labels?.[ZONE_LABEL] ?? labels?.[BETA_ZONE])?.split('__');
  const byLabel: Terms = values ? [{ matchExpressions: [{ key: ZONE_LABEL, operator: 'In', values }] }] : [];
  return spec.nodeAffinity?.required?.nodeSelectorTerms ?? byLabel;
}

/** The API server takes any value here, also a placeholder that no node could be labelled with. */
function classTerms(storageClass: StorageClass | undefined): Terms {
  const possible = (storageClass?.allowedTopologies ?? []).filter(({ matchLabelExpressions = [] }) =>
    matchLabelExpressions.every(({ values }) => values.every((value) => !labelValueError(value))),
  );
  return possible.map(({ matchLabelExpressions = [] }) => ({
    matchExpressions: matchLabelExpressions.map((each) => ({ ...each, operator: 'In' })),
  }));
}

function within(spec: PodSpec, terms: Terms): PodSpec {
  const { nodeAffinity } = spec.affinity ?? {};
  const own = nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [{}];
  if (terms.length === 0 || own.length * terms.length > MOST_TERMS) return spec;
  const nodeSelectorTerms = own.flatMap((first: NodeSelectorTerm) =>
    terms.map((second) => ({
      matchExpressions: [...(first.matchExpressions ?? []), ...(second.matchExpressions ?? [])],
      matchFields: [...(first.matchFields ?? []), ...(second.matchFields ?? [])],
    })),
  );
  const required = { ...nodeAffinity, requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } };
  return { ...spec, affinity: { ...spec.affinity, nodeAffinity: required } };
}

function withPodSpec(object: ApiObject, spec: PodSpec): ApiObject {
  if (isKind(object, 'Pod')) return { ...object, spec };
  return produce(object, (draft) => {
    Object.assign(present(podTemplateOf(draft), "a workload's pod template"), { spec });
  });
}

/** The workloads, each held to where its volumes can be, and an empty pod for each volume that is tied to some nodes. */
export function withVolumePlacement(
  versions: readonly ApiObject[],
  objects: readonly ApiObject[],
): readonly ApiObject[] {
  const volumes = objects.filter((object) => isKind(object, VOLUME));
  const classes = objects.filter((object) => isKind(object, 'StorageClass'));
  const tied = volumes.filter((volume) => volumeTerms(volume).length > 0);
  if (tied.length === 0 && classes.every((each) => !each.allowedTopologies?.length)) return versions;
  const claims = new Map(objects.filter((object) => isKind(object, CLAIM)).map((claim) => [keyOf(claim), claim]));
  const termsFor = (claim: PersistentVolumeClaim): Terms => {
    const { volumeName } = claim.spec;
    const storageClassName = classNameOf(claim) ?? defaultClassOf(classes)?.metadata.name;
    const classed = { ...claim, spec: { ...claim.spec, storageClassName } };
    const matches = volumes.filter((volume) => (volumeName ? keyOf(volume) === volumeName : suits(volume, classed)));
    if (matches.length === 0) return classTerms(classes.find((each) => keyOf(each) === storageClassName));
    return matches.every((volume) => tied.includes(volume)) ? matches.flatMap(volumeTerms) : [];
  };
  const held = versions.map((object) => {
    const spec = podTemplateOf(object)?.spec;
    if (!spec || object.kind === 'DaemonSet') return object;
    const named = claimKeysOf({ metadata: object.metadata, spec }).flatMap((key) => claims.get(key) ?? []);
    const placed = [...named, ...claimsIn(object)].map(termsFor).reduce(within, spec);
    return placed === spec ? object : withPodSpec(object, placed);
  });
  const standIns = tied.map((volume): Pod => {
    const metadata = { name: `volume:${keyOf(volume)}`, namespace: 'default' };
    return { apiVersion: 'v1', kind: 'Pod', metadata, spec: within({ containers: [] }, volumeTerms(volume)) };
  });
  return [...held, ...standIns];
}
