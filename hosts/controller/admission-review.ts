// What the API server sends to a webhook, and what it makes of the response.
import type { Answer, Review } from '../../model/apiserver/admission/webhooks.ts';
import { jsonPatch } from '../../model/apiserver/patch/json.ts';
import { isUserController } from '../../model/client/user-controller.ts';
import { USER, type World } from '../../model/environment/world.ts';
import { apiGroup } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { kindsServedBy } from './server.ts';

export interface AdmissionResponse {
  readonly allowed?: boolean;
  readonly patch?: string;
  readonly status?: Readonly<{ message?: string; reason?: string }>;
}

/** Undefined if the webhook is not the controller's. */
export type CallResult = AdmissionResponse | Readonly<{ error: string }> | undefined;

function userOf(actor: string | undefined): string {
  if (actor === undefined || actor === USER) return 'kubernetes-admin';
  if (actor.startsWith('kubelet/')) return `system:node:${actor.slice('kubelet/'.length)}`;
  return `system:serviceaccount:${isUserController(actor) ? 'default:controller' : `kube-system:${actor}`}`;
}

export function admissionReview(world: World, { attempt, object, previous, actor }: Review): object {
  const group = apiGroup(object.apiVersion);
  const version = object.apiVersion.split('/').at(-1);
  const kind = { group, version, kind: object.kind };
  const resource = { group, version, resource: kindsServedBy(world).get(attempt.kind)?.plural };
  const isDelete = attempt.verb === 'delete';
  const request = {
    uid: `00000000-0000-4000-8000-${String(world.store.revision).padStart(12, '0')}`,
    kind,
    resource,
    requestKind: kind,
    requestResource: resource,
    subResource: attempt.subresource,
    name: object.metadata.name,
    namespace: object.metadata.namespace,
    operation: attempt.verb.toUpperCase(),
    userInfo: { username: userOf(actor), groups: ['system:authenticated'] },
    object: isDelete ? null : object,
    oldObject: isDelete ? object : (previous ?? null),
    dryRun: false,
  };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request };
}

const EMPTY_PATCH = btoa('[]');

export const hasPatch = ({ patch }: AdmissionResponse): boolean => Boolean(patch) && patch !== EMPTY_PATCH;

export function answerOf(result: CallResult, { object, mutating }: Review): Answer {
  if (!result || 'error' in result) return result;
  if (!result.allowed) return { denied: result.status?.message ?? result.status?.reason ?? 'no reason given' };
  if (!hasPatch(result) || !mutating) return undefined;
  try {
    return {
      object: jsonPatch(object, JSON.parse(Buffer.from(result.patch ?? '', 'base64').toString())) as ApiObject,
    };
  } catch (error) {
    return { error: `its patch cannot be applied: ${(error as Error).message}` };
  }
}
