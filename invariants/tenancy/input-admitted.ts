import { isDown, workloadsBehind } from '../../model/apiserver/admission/webhook-backends.ts';
import { authorshipOf } from '../../model/environment/operations/configuration.ts';
import { objectsOf } from '../../model/environment/operations/operation.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import type { World } from '../../model/environment/world.ts';
import { replicasOf } from '../../model/objects/apps.ts';
import { idOf, isKind, splitId } from '../../model/objects/kinds.ts';
import { type ApiObject, splitKey } from '../../model/objects/meta.ts';
import { runtimeClassNameOf } from '../../model/objects/node.ts';
import { BUILT_IN_NAMESPACES, DEFAULT_ACCOUNT, POD_SECURITY } from '../../model/objects/tenancy.ts';
import { serviceKeyOf, webhooksOf } from '../../model/objects/webhook.ts';
import { servedVersions, whyNotServed } from '../../model/releases/api-versions.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';
import { type Assumption, controlPlaneSteady } from '../assumptions.ts';
import { undisturbed } from '../assumptions/alone.ts';
import type { Property, Violation } from '../property.ts';
import { whyRefused } from '../diagnosis/refusals.ts';
import { describeId } from '../wording.ts';

function mayBeRefused(object: ApiObject, ids: ReadonlySet<string>): boolean {
  const { namespace } = object.metadata;
  if (['ResourceQuota', 'LimitRange', 'ValidatingAdmissionPolicyBinding'].includes(object.kind)) return true;
  if (object.metadata.labels?.[`${POD_SECURITY}enforce`] || authorshipOf(object)) return true;
  if (isKind(object, 'Pod') && (object.spec.overhead || runtimeClassNameOf(object.spec))) return true;
  if (namespace && !BUILT_IN_NAMESPACES.includes(namespace) && !ids.has(`Namespace/${namespace}`)) return true;
  const account = (isKind(object, 'Pod') && object.spec.serviceAccountName) || DEFAULT_ACCOUNT;
  return account !== DEFAULT_ACCOUNT && !ids.has(`ServiceAccount/${namespace}/${account}`);
}

/** Shrinking may have taken an object out of the scenario. */
function unservedIn({ unserved = [], objects, operations, kubernetes }: Scenario): Violation[] {
  return unserved.flatMap(({ object: id, apiVersion, later }) => {
    const object = (later ? operations.flatMap(objectsOf) : objects).find((each) => idOf(each) === id);
    if (!object) return [];
    const { kind } = object;
    const why = whyNotServed(kubernetes, apiVersion, kind)?.replace(/;.*/, '');
    const [instead] = servedVersions(kubernetes, kind);
    return {
      cause: 'version-not-served',
      assumes: [],
      message: `${describeId(id)} cannot be applied: ${why ?? `Kubernetes ${kubernetes} does not serve ${apiVersion}`}.`,
      remedy: instead
        ? `Write it in ${instead}, with the fields of that version, or name your cluster's release with --kubernetes.`
        : "Take it out of the input, or name your cluster's release with --kubernetes.",
      site: { path: ['apiVersion'] },
      object: id,
      involved: [id],
    };
  });
}

/** Whether the refusal is that of a webhook with no ready pod, while the cluster rests or nothing could make one. */
function isWebhookGone(world: World, refusal: string, isAtRest: boolean): boolean {
  const objects = [...world.store.tables.values()].flatMap((table) => [...table.objects.values()]);
  const webhook = objects.flatMap(webhooksOf).find(({ name }) => refusal.includes(`calling webhook "${name}"`));
  if (!webhook || !isDown(world, webhook)) return false;
  return isAtRest || workloadsBehind(serviceKeyOf(webhook), objects).every((each) => replicasOf(each) === 0);
}

/** A step that meets a webhook between two pods, or a quota in mid-rollout, is refused only in that order of events. */
function refusedStep(world: World, id: string, refusal: string): Violation | undefined {
  const about = { message: `A step cannot change ${describeId(id)}: ${refusal.replaceAll('\n', ', ')}.`, object: id };
  const violation = (cause: string, remedy: string, assumes: readonly Assumption[] = []): Violation => ({
    ...about,
    cause,
    remedy,
    involved: [id],
    assumes,
  });
  if (refusal.startsWith('Apply failed with'))
    return violation(
      'apply-conflict',
      'Leave the field out of the manifest if another writer is to keep it, or apply with --force-conflicts.',
    );
  if (/violates PodSecurity|ValidatingAdmissionPolicy '/.test(refusal))
    return violation('step-denied', 'Change the object, or the policy that refuses it.');
  const isAtRest = world.config.scenario.operations[world.operationsBegun - 2]?.verb === 'settle';
  if (/(exceeded|failed) quota/.test(refusal) && isAtRest)
    return violation('step-over-quota', 'Raise the quota before this step, or ask for less.', [
      undisturbed,
      controlPlaneSteady,
    ]);
  if (!isWebhookGone(world, refusal, isAtRest)) return undefined;
  const remedy = "Delete the webhook's configuration before its pods, or set failurePolicy: Ignore.";
  return violation('step-webhook-down', remedy, [undisturbed, controlPlaneSteady]);
}

export const inputAdmitted: Property = {
  id: 'input-admitted',
  summary: 'The API server accepts every object of the input.',
  explanation:
    'An object that is refused takes no part in a run, so nothing else would speak of it. Judged when the input has a ' +
    'quota, a LimitRange or an admission policy, or lacks a namespace or account under `--set assume-missing=false`. An API version that the ' +
    'release does not serve breaks it too, also in a later step; the object is converted, so that the rest is checked. ' +
    'So does a step that a policy denies, a server-side apply that conflicts, and a step that a quota or a webhook that ' +
    'is down refuses in a cluster at rest.',
  assumes: [undisturbed, controlPlaneSteady],
  remedy: 'Change the object, or the quota, limit or policy that refuses it.',
  applies({ objects, operations, unserved = [] }) {
    const ids = new Set(objects.map(idOf));
    return (
      unserved.length > 0 ||
      objects.some((object) => mayBeRefused(object, ids)) ||
      operations.flatMap(objectsOf).some(authorshipOf) ||
      (operations.length > 0 && objects.some((object) => webhooksOf(object).length > 0))
    );
  },
  on: {
    started({ process }, { world, exercised }) {
      exercised({ assumes: [] });
      return process === SCHEDULER ? unservedIn(world.config.scenario) : undefined;
    },
    'operation-failed'({ object: id, refusal }, { world }) {
      const isReapplied = world.facts.some(({ type }) => type === 'fault');
      if (isReapplied || refusal.reason !== 'server') return undefined;
      if (world.operationsBegun > 0) return refusedStep(world, id, refusal.message);
      const object = world.config.scenario.objects.find((each) => idOf(each) === id);
      if (!object) return undefined;
      const { message, remedy, site, involved } = whyRefused(world, object, refusal.message);
      return {
        cause: 'create-refused',
        assumes: [],
        message: `${describeId(id)} is never made: ${message}.`,
        remedy: refusal.code === 404 ? `Add Namespace ${splitKey(splitId(id).key).namespace} to the input.` : remedy,
        site: refusal.code === 404 ? { path: ['metadata', 'namespace'] } : site,
        object: id,
        involved: [id, ...involved],
      };
    },
  },
};
