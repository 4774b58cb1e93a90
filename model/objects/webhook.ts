// Admission webhook configurations.
import { kindOf } from './kinds.ts';
import { type ApiObject, makeKey } from './meta.ts';
import type { LabelSelector } from './selectors.ts';

export const MUTATING = 'MutatingWebhookConfiguration';
export const VALIDATING = 'ValidatingWebhookConfiguration';

export type WebhookRule = Readonly<{
  operations?: readonly string[];
  apiGroups?: readonly string[];
  apiVersions?: readonly string[];
  resources?: readonly string[];
  scope?: string;
}>;

export type Webhook = Readonly<{
  name: string;
  clientConfig?: Readonly<{
    url?: string;
    service?: Readonly<{ namespace: string; name: string; path?: string; port?: number }>;
  }>;
  rules?: readonly WebhookRule[];
  failurePolicy?: string;
  matchPolicy?: string;
  namespaceSelector?: LabelSelector;
  objectSelector?: LabelSelector;
  matchConditions?: readonly Readonly<{ name?: string; expression?: string }>[];
  reinvocationPolicy?: string;
  sideEffects?: string;
  timeoutSeconds?: number;
  admissionReviewVersions?: readonly string[];
}>;

export type WebhookConfiguration = ApiObject & Readonly<{ webhooks?: readonly Webhook[] }>;

/** None for an object of any other kind. */
export function webhooksOf(object: ApiObject): readonly Webhook[] {
  const kind = kindOf(object);
  return ((kind === MUTATING || kind === VALIDATING) && (object as WebhookConfiguration).webhooks) || [];
}

/** The key of the Service behind it; absent if it has a URL. */
export function serviceKeyOf({ clientConfig }: Webhook): string | undefined {
  return clientConfig?.service && makeKey(clientConfig.service.namespace, clientConfig.service.name);
}
