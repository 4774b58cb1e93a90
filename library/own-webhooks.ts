// The user's functions as the logic of admission webhooks.
import { copy } from '../hosts/in-process/client.ts';
import type { KubeObject } from '../hosts/in-process/define.ts';
import { InputError } from '../manifests/input-error.ts';
import type { Loaded } from '../manifests/input.ts';
import { unknown } from '../manifests/nearest.ts';
import type { Answer, Review, WebhookLogic } from '../model/apiserver/admission/webhooks.ts';
import { describeMismatch } from '../model/apiserver/codec.ts';
import { isRecord } from '../model/objects/edit.ts';
import { allObjects } from '../model/environment/scenario.ts';
import { deepEqual } from '../model/objects/equality.ts';
import { idOf, kindOf } from '../model/objects/kinds.ts';
import type { ApiObject } from '../model/objects/meta.ts';
import { decode } from '../model/objects/schema/decode.ts';
import { typeOfKind } from '../model/objects/schema/types.ts';
import { addIfNew } from '../model/objects/sets.ts';
import { webhooksOf } from '../model/objects/webhook.ts';
import type { AdmissionRequest, Webhook, Webhooks } from './types.ts';

const OPERATIONS = { create: 'CREATE', update: 'UPDATE', delete: 'DELETE' } as const;

/** The store's objects are shared between runs, so users get copies. */
function requestOf({ attempt, object, previous, actor = 'user' }: Review): AdmissionRequest {
  return {
    operation: OPERATIONS[attempt.verb],
    subResource: attempt.subresource,
    actor,
    object: copy<KubeObject>(object),
    oldObject: previous && copy<KubeObject>(previous),
  };
}

function answerOf(name: string, webhook: Webhook, review: Review, warn: (message: string) => void): Answer {
  let outcome: unknown;
  try {
    outcome = webhook(requestOf(review));
  } catch (thrown) {
    const error = thrown instanceof Error ? thrown.message : String(thrown);
    warn(`webhook ${name} threw, so its failurePolicy decides: ${error}`);
    return { error };
  }
  if (outcome === undefined || outcome === true) return undefined;
  if (outcome === false || typeof outcome === 'string') return { denied: outcome || 'no reason given' };
  const refuse = (cause: string): never => {
    throw new InputError(cause, { file: `webhook ${name}` });
  };
  if (outcome instanceof Promise) {
    outcome.catch(() => {});
    refuse('a webhook must not be async');
  }
  const { apiVersion, kind } = review.object;
  if (!isRecord(outcome) || !isRecord(outcome.metadata) || outcome.kind !== kind || outcome.apiVersion !== apiVersion)
    refuse(`expected nothing, a boolean, a text, or the whole ${kind}`);
  const object = copy<ApiObject>(outcome);
  if (deepEqual(object, review.object)) return undefined;
  const [mismatch] = decode(object, typeOfKind(kindOf(object))).mismatches;
  if (mismatch) refuse(`the changed ${kind} cannot be decoded: ${describeMismatch(mismatch)}`);
  return review.mutating ? { object } : refuse('a validating webhook cannot change the object');
}

export function webhookLogic(
  webhooks: Webhooks | undefined,
  onWarning: (message: string) => void,
): WebhookLogic | undefined {
  const warned = new Set<string>();
  const entries = Object.entries(webhooks ?? {}).map(([name, webhook]) => {
    if (typeof webhook !== 'function') throw new InputError(`${name}: expected a function`, { file: 'webhooks' });
    const warn = (message: string): unknown => addIfNew(warned, name) && onWarning(message);
    return [name, (review: Review) => answerOf(name, webhook, review, warn)] as const;
  });
  return entries.length > 0 ? new Map(entries) : undefined;
}

/** Notes their names, so that a trace says what it needs. A user's controller may configure a webhook itself. */
export function withOwnWebhooks(loaded: Loaded, webhooks: Webhooks | undefined): Loaded {
  const { scenario } = loaded;
  const ownWebhooks = Object.keys(webhooks ?? {});
  if (ownWebhooks.length === 0) return loaded;
  const objects = allObjects(scenario);
  const configured = objects.flatMap(webhooksOf).map(({ name }) => name);
  const stray = scenario.controller ? undefined : ownWebhooks.find((name) => !configured.includes(name));
  const given = objects.flatMap((object) =>
    webhooksOf(object).flatMap(({ name }, index) =>
      ownWebhooks.includes(name) ? `${idOf(object)} webhooks[${index}].clientConfig` : [],
    ),
  );
  const unmodelled = loaded.unmodelled.filter(({ object, field }) => !given.includes(`${object} ${field}`));
  if (stray === undefined) return { ...loaded, unmodelled, scenario: { ...scenario, ownWebhooks } };
  const cause =
    configured.length > 0 ? unknown('webhook', stray, configured) : `the input has no configuration for ${stray}`;
  throw new InputError(cause, { file: 'webhooks' });
}
