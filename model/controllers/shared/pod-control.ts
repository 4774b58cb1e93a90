// Making and deleting a workload's pods. Upstream: pkg/controller/controller_utils.go.
import type { Failure, Reply } from '../../apiserver/requests.ts';
import { api } from '../../client/api.ts';
import type { Reconcile } from '../../client/controller.ts';
import { type Expectations, observeDeletion } from '../../client/expectations.ts';
import type { Sync } from '../../client/sync.ts';
import { podAnnotations } from '../../objects/failing-template.ts';
import { type ApiObject, controllerReference, keyOf } from '../../objects/meta.ts';
import type { Pod, PodTemplate } from '../../objects/pod.ts';

/** Shares the template's spec, so whatever is remembered about one pod's spec serves them all. */
export function podFromTemplate(owner: ApiObject, template: PodTemplate): Pod {
  const { metadata, spec } = template;
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: '',
      generateName: `${owner.metadata.name}-`,
      namespace: owner.metadata.namespace,
      labels: metadata?.labels,
      annotations: podAnnotations(owner, template),
      finalizers: metadata?.finalizers,
      ownerReferences: [controllerReference(owner)],
    },
    spec,
  };
}

/** Controllers give up quietly on this refusal, since every later create would meet it too. */
export function isNamespaceTerminating(failure: Failure): boolean {
  return failure.reason === 'Forbidden' && failure.message.includes('because it is being terminated');
}

export interface BatchResult {
  readonly successes: number;
  /** The first failure of the batch that ended the series. */
  readonly failure: Failure | undefined;
}

/** Which attempt of a batch goes next, as a place in `waiting`. */
export type BatchOrder = (waiting: readonly number[]) => number;

/** Where the pods of a batch differ, any of them may reach the server, and so the scheduler, first. */
export function anyOrder(
  sync: Pick<Sync<unknown>, 'choose'>,
  nameOf: (index: number) => string | undefined,
): BatchOrder {
  return (waiting) => {
    const names = waiting.map(nameOf);
    if (names.includes(undefined)) return names.indexOf(undefined);
    return names.indexOf(sync.choose(names as string[]));
  };
}

/**
 * Makes `count` attempts in batches of 1, 2, 4..., and stops after a batch with a failure.
 * Upstream sends a batch's requests at once; here they follow each other.
 */
export function* slowStart(
  count: number,
  attempt: (index: number) => Reconcile<Reply>,
  order?: BatchOrder,
): Reconcile<BatchResult> {
  let successes = 0;
  let failure: Failure | undefined;
  for (let index = 0, size = 1; index < count && !failure; size *= 2) {
    const waiting: number[] = [];
    for (const end = Math.min(count, index + size); index < end; index++) waiting.push(index);
    while (waiting.length > 0) {
      const [next = 0] = waiting.splice(order && waiting.length > 1 ? order(waiting) : 0, 1);
      const reply = yield* attempt(next);
      if (reply.ok || isNamespaceTerminating(reply)) successes++;
      else failure ??= reply;
    }
  }
  return { successes, failure };
}

/** Deletes pods whose deletion `key` expects, and stops expecting those that fail. Returns the first real failure. */
export function* deletePods<Memory extends { readonly expectations: Expectations }>(
  sync: Sync<Memory>,
  key: string,
  pods: readonly Pod[],
): Reconcile<Failure | undefined> {
  let failure: Failure | undefined;
  for (const pod of pods) {
    const reply = yield* api.delete(pod);
    if (reply.ok) continue;
    sync.use((context) => observeDeletion(context, key, keyOf(pod)));
    if (reply.reason !== 'NotFound') failure ??= reply;
  }
  return failure;
}
