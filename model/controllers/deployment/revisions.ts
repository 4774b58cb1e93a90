// Finds or makes the ReplicaSet for a Deployment's template, numbers it, and prunes the history.
// Upstream: getNewReplicaSet and cleanupDeployment in pkg/controller/deployment/sync.go.
import type { Failure } from '../../apiserver/requests.ts';
import { api } from '../../client/api.ts';
import type { Reconcile } from '../../client/controller.ts';
import { orRetry, Retry } from '../../client/sync.ts';
import type { Deployment, ReplicaSet } from '../../objects/apps.ts';
import { controllerOf, controllerReference, isTerminating, keyOf, type Labels, uidOf } from '../../objects/meta.ts';
import { DeploymentAnnotation, hasTemplateOf, revisionOf, TEMPLATE_HASH } from '../../objects/revisions.ts';
import { isNamespaceTerminating } from '../shared/pod-control.ts';
import { hasProgressDeadline, progressing, progressOf, withProgress } from './conditions.ts';
import { existing, recordScaling, type Rollout, sizeAnnotations, wanted, writeStatus } from './rollout.ts';

const { revision: REVISION, revisionHistory: HISTORY } = DeploymentAnnotation;
const MAX_NAME_LENGTH = 253;
const MAX_HISTORY_LENGTH = 2000;

const NOT_INHERITED: ReadonlySet<string> = new Set([
  ...Object.values(DeploymentAnnotation),
  'kubectl.kubernetes.io/last-applied-configuration',
  'deprecated.deployment.rollback.to',
]);

function extendHistory(history: string | undefined, revision: string): string {
  let text = history ? `${history},${revision}` : revision;
  while (text.length > MAX_HISTORY_LENGTH && text.includes(',')) text = text.slice(text.indexOf(',') + 1);
  return text;
}

/** The new set inherits the Deployment's annotations and has the highest revision. Returns `current` if it does. */
function newSetAnnotations({ deployment, oldSets }: Rollout, current: Labels | undefined): Labels | undefined {
  let result = current;
  const inherited = deployment.metadata.annotations;
  for (const name in inherited) {
    const value = inherited[name];
    if (value !== undefined && value !== current?.[name] && !NOT_INHERITED.has(name)) {
      result = { ...result, [name]: value };
    }
  }
  let next = 1;
  for (const set of oldSets) next = Math.max(next, revisionOf(set) + 1);
  const former = current?.[REVISION];
  if (Number(former ?? 0) < next) {
    result = { ...result, [REVISION]: String(next) };
    if (former !== undefined) result = { ...result, [HISTORY]: extendHistory(current?.[HISTORY], former) };
  }
  return result;
}

function withRevisionOf(deployment: Deployment, set: ReplicaSet): Deployment {
  const { metadata } = deployment;
  const revision = set.metadata.annotations?.[REVISION];
  if (revision === undefined || metadata.annotations?.[REVISION] === revision) return deployment;
  return { ...deployment, metadata: { ...metadata, annotations: { ...metadata.annotations, [REVISION]: revision } } };
}

/** Brings the new set's annotations and the Deployment's revision into line. An undo renumbers an old set here. */
export function* syncRevision(rollout: Rollout, found: ReplicaSet): Reconcile {
  const { deployment } = rollout;
  const { minReadySeconds } = deployment.spec;
  const annotations = newSetAnnotations(rollout, found.metadata.annotations);
  let set = found;
  if (annotations !== set.metadata.annotations || (set.spec.minReadySeconds ?? 0) !== (minReadySeconds ?? 0)) {
    const edited = { ...set, metadata: { ...set.metadata, annotations }, spec: { ...set.spec, minReadySeconds } };
    rollout.newSet = set = orRetry(yield* api.update(edited));
  }
  let next = withRevisionOf(deployment, set);
  if (!progressOf(deployment)) {
    const condition = progressing('True', 'FoundNewReplicaSet', `Found new replica set "${set.metadata.name}"`);
    next = withProgress(next, condition, rollout.sync.now());
  }
  if (next !== deployment) yield* writeStatus(rollout, next);
}

function newSetFor(rollout: Rollout, replicas: number): ReplicaSet {
  const { deployment, policies } = rollout;
  const { template, selector, minReadySeconds } = deployment.spec;
  const hash = policies.templateHash(template, deployment.status?.collisionCount);
  const labels = { ...template.metadata?.labels, [TEMPLATE_HASH]: hash };
  return {
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    metadata: {
      name: `${deployment.metadata.name.slice(0, MAX_NAME_LENGTH - hash.length - 1)}-${hash}`,
      namespace: deployment.metadata.namespace,
      labels,
      annotations: newSetAnnotations(rollout, sizeAnnotations(rollout)),
      ownerReferences: [controllerReference(deployment)],
    },
    spec: {
      replicas,
      minReadySeconds,
      selector: { ...selector, matchLabels: { ...selector.matchLabels, [TEMPLATE_HASH]: hash } },
      template: { metadata: { ...template.metadata, labels }, spec: template.spec },
    },
  };
}

/** The name is taken: by this Deployment's own earlier create, or by a set whose template only hashes alike. */
function* resolveNameClash(rollout: Rollout, key: string, failure: Failure): Reconcile<ReplicaSet> {
  const { deployment } = rollout;
  const holder = rollout.sync.get('ReplicaSet', key);
  if (holder && controllerOf(holder)?.uid === uidOf(deployment) && hasTemplateOf(deployment, holder)) return holder;
  if (holder) {
    const collisionCount = (deployment.status?.collisionCount ?? 0) + 1;
    yield* api.updateStatus({ ...deployment, status: { ...deployment.status, collisionCount } });
  }
  throw new Retry(failure);
}

export function* createNewSet(rollout: Rollout, replicas: number): Reconcile<ReplicaSet> {
  const { deployment, sync } = rollout;
  const draft = newSetFor(rollout, replicas);
  const { name } = draft.metadata;
  const reply = yield* api.create(draft);
  if (!reply.ok && reply.reason !== 'AlreadyExists') {
    if (hasProgressDeadline(deployment) && !isNamespaceTerminating(reply)) {
      const message = `Failed to create new replica set "${name}": ${reply.message}`;
      const condition = progressing('False', 'ReplicaSetCreateError', message);
      yield* api.updateStatus(withProgress(deployment, condition, sync.now()));
    }
    throw new Retry(reply);
  }
  const set = reply.ok ? reply.value : yield* resolveNameClash(rollout, keyOf(draft), reply);
  rollout.newSet = set;
  let next = withRevisionOf(deployment, draft);
  if (reply.ok) {
    recordScaling(rollout, set, 0);
    const condition = progressing('True', 'NewReplicaSetCreated', `Created new replica set "${name}"`);
    next = withProgress(next, condition, sync.now());
  }
  if (next !== deployment) yield* writeStatus(rollout, next);
  return set;
}

/** Deletes the lowest revisions beyond the history limit, except those that still have pods. */
export function* pruneHistory({ deployment, oldSets }: Rollout): Reconcile {
  const limit = deployment.spec.revisionHistoryLimit ?? Infinity;
  if (oldSets.length <= limit) return;
  const history = oldSets.filter((set) => !isTerminating(set)).sort((a, b) => revisionOf(a) - revisionOf(b));
  for (const set of history.slice(0, Math.max(0, history.length - limit))) {
    const observed = (set.status?.observedGeneration ?? 0) >= (set.metadata.generation ?? 0);
    if (wanted(set) > 0 || existing(set) > 0 || !observed) continue;
    const reply = yield* api.delete(set);
    if (!reply.ok && reply.reason !== 'NotFound') throw new Retry(reply);
  }
}
