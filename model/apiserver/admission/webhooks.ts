// MutatingAdmissionWebhook and ValidatingAdmissionWebhook. Upstream: apiserver/pkg/admission/plugin/webhook.
// No address is ever called: a webhook that is up admits everything, unless the user's function or controller has its
// logic. Leaves out reinvocation, and the delay before a server sees a new configuration.
import { expressionOf } from '../../cel/expression.ts';
import type { ApiObject } from '../../objects/meta.ts';
import { MUTATING, VALIDATING, type Webhook, webhooksOf } from '../../objects/webhook.ts';
import { withDefaults } from '../../kinds/defaults/index.ts';
import { type Failure, failure } from '../requests.ts';
import type { ApiServer } from '../server.ts';
import { servedKind } from '../served-kinds.ts';
import { listObjects, type Store } from '../store.ts';
import { requestVariables } from './cel-variables.ts';
import { type AdmissionPlugin, type Attempt, isRefusal } from './plugin.ts';
import { isDown } from './webhook-backends.ts';
import { type Match, matchOf } from './webhook-match.ts';

export type Review = Readonly<{
  attempt: Attempt;
  object: ApiObject;
  previous: ApiObject | undefined;
  actor: string | undefined;
  /** Whether an object in the answer counts. */
  mutating: boolean;
}>;

/** `error` is a call that failed, so that failurePolicy decides. Nothing admits the request as it is. */
export type Answer = Readonly<{ object: ApiObject } | { denied: string } | { error: string }> | undefined;

/** By the webhook's name. */
export type WebhookLogic = ReadonlyMap<string, (review: Review) => Answer>;

const CALL_FAILED = 'Internal error occurred: failed calling webhook';

export function isFailedCall({ message }: Failure): boolean {
  return message.startsWith(CALL_FAILED);
}

/** A condition that fails or is not modelled leaves the match unsure. So does a subresource's own kind of object. */
function matchWithConditions(store: Store, { matchConditions = [], ...webhook }: Webhook, review: Review): Match {
  const match = matchOf(store, webhook, review);
  if (match === 'no' || matchConditions.length === 0) return match;
  const { attempt, object, previous } = review;
  const info = servedKind(store, attempt.kind);
  if (!info || (attempt.subresource ?? 'status') !== 'status') return 'unsure';
  const variables = requestVariables(store, attempt, info, object, previous);
  const values = matchConditions.map(({ expression = '' }) => expressionOf(expression).evaluate(variables).value);
  return values.includes(false) ? 'no' : values.every((value) => value === true) ? match : 'unsure';
}

function ask(server: ApiServer, webhook: Webhook, review: Review): Answer {
  const { callWebhook } = server;
  const logic =
    server.config.policies.apiServer.webhooks.get(webhook.name) ??
    (callWebhook && (() => callWebhook(webhook, review)));
  if (!logic && !server.backends?.size) return undefined;
  const match = matchWithConditions(server.store, webhook, review);
  if (match === 'yes' && isDown(server, webhook))
    return { error: `no endpoints available for service "${webhook.clientConfig?.service?.name}"` };
  return match === 'no' ? undefined : logic?.(review);
}

const byName = (a: ApiObject, b: ApiObject): number => (a.metadata.name < b.metadata.name ? -1 : 1);

function admit(server: ApiServer, kind: string, first: Review): ApiObject | Failure {
  let review = first;
  for (const configuration of listObjects(server.store, kind).sort(byName)) {
    for (const webhook of webhooksOf(configuration)) {
      const answer = ask(server, webhook, review);
      if (!answer) continue;
      if ('denied' in answer)
        return failure(400, 'BadRequest', `admission webhook "${webhook.name}" denied the request: ${answer.denied}`);
      if ('object' in answer) review = { ...review, object: withDefaults(review.attempt.kind, answer.object) };
      else if (webhook.failurePolicy !== 'Ignore')
        return failure(500, 'InternalError', `${CALL_FAILED} "${webhook.name}": ${answer.error}`);
    }
  }
  return review.object;
}

const SEES_ALL = {
  kinds: 'all',
  verbs: ['create', 'update', 'delete'],
  subresources: ['status', 'scale', 'binding', 'eviction'],
} as const;

export const mutatingWebhooks: AdmissionPlugin = {
  name: 'MutatingAdmissionWebhook',
  ...SEES_ALL,
  needs: MUTATING,
  mutate: (object, previous, server, attempt) =>
    admit(server, MUTATING, { attempt, object, previous, actor: server.actor, mutating: true }),
};

export const validatingWebhooks: AdmissionPlugin = {
  name: 'ValidatingAdmissionWebhook',
  ...SEES_ALL,
  needs: VALIDATING,
  validate(object, previous, server, attempt) {
    const result = admit(server, VALIDATING, { attempt, object, previous, actor: server.actor, mutating: false });
    return isRefusal(result) ? result : undefined;
  },
};
