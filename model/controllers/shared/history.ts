// The ControllerRevisions in which DaemonSets and StatefulSets keep their past templates.
// Upstream: pkg/controller/history/controller_history.go.
import type { ControllerRevision, DaemonSet, StatefulSet } from '../../objects/apps.ts';
import { deepEqual } from '../../objects/equality.ts';
import { memoize } from '../../objects/memo.ts';
import { type ApiObject, controllerReference } from '../../objects/meta.ts';
import type { PodTemplate } from '../../objects/pod.ts';
import { fromTimestamp } from '../../objects/time.ts';
import { compareNames } from './deletion-order.ts';

/** On a daemon pod it holds the revision's hash, and on a StatefulSet's pod the revision's name. */
export const REVISION_LABEL = 'controller-revision-hash';
export const DEFAULT_HISTORY_LIMIT = 10;

export function revisionLabelOf(object: ApiObject): string | undefined {
  return object.metadata.labels?.[REVISION_LABEL];
}

/** Its `data` is the strategic patch that puts this template back, which is all that `rollout undo` does. */
export function newRevision(
  owner: DaemonSet | StatefulSet,
  revision: number,
  hashLabel: string,
  hash: string,
): ControllerRevision {
  const { name, namespace, annotations } = owner.metadata;
  const { template } = owner.spec;
  return {
    apiVersion: 'apps/v1',
    kind: 'ControllerRevision',
    metadata: {
      name: `${name}-${hash}`,
      namespace,
      labels: { ...template.metadata?.labels, [hashLabel]: hash },
      annotations,
      ownerReferences: [controllerReference(owner)],
    },
    data: { spec: { template: { $patch: 'replace', ...template } } },
    revision,
  };
}

type RevisionData = Readonly<{ spec?: Readonly<{ template?: PodTemplate & { $patch?: string } }> }>;

const withoutDirective = memoize(({ $patch, ...template }: PodTemplate & { $patch?: string }): PodTemplate => template);

/** Undefined for a revision that holds something else. */
export function templateIn(revision: ControllerRevision): PodTemplate | undefined {
  const template = (revision.data as RevisionData | undefined)?.spec?.template;
  return template?.spec && withoutDirective(template);
}

export function holdsTemplate(revision: ControllerRevision, template: PodTemplate): boolean {
  return deepEqual(templateIn(revision), template);
}

export function byAge(a: ApiObject, b: ApiObject): number {
  return (
    fromTimestamp(a.metadata.creationTimestamp) - fromTimestamp(b.metadata.creationTimestamp) ||
    compareNames(a.metadata.name, b.metadata.name)
  );
}

export function oldestFirst(revisions: readonly ControllerRevision[]): ControllerRevision[] {
  return revisions.toSorted((a, b) => a.revision - b.revision || byAge(a, b));
}

/** The number after the last of these, which are oldest first. */
export function nextRevision(revisions: readonly ControllerRevision[]): number {
  return (revisions.at(-1)?.revision ?? 0) + 1;
}
