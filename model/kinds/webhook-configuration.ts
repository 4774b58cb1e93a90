// Webhook configurations. Upstream: pkg/apis/admissionregistration/validation. CEL expressions are not compiled.
import { isUnsupported } from '../cel/expression.ts';
import { fill, within, withinEach } from '../objects/edit.ts';
import { deepEqual } from '../objects/equality.ts';
import type { ApiObject } from '../objects/meta.ts';
import type { Webhook, WebhookConfiguration } from '../objects/webhook.ts';
import { gap, type KindDefinition } from './kind.ts';
import { all, among, at, distinct, each, type Errors, inRange, refuse, required } from './validation/errors.ts';
import { checkSelector } from './validation/metadata.ts';
import { dnsSubdomain } from './validation/names.ts';
import { checkClient, checkExpressions, checkReviewVersions, checkRule } from './validation/webhooks.ts';

function checkWebhooks(configuration: ApiObject): Errors {
  const newName = distinct('name');
  const checkWebhook = (webhook: Webhook): Errors => {
    const { name } = webhook;
    return all(
      at('name', all(required(name), dnsSubdomain(name), newName(name))),
      refuse(!!name && name.split('.').length < 3, 'name', 'must have at least three parts, as in check.example.com'),
      at('clientConfig', checkClient(webhook.clientConfig)),
      at('failurePolicy', among(webhook.failurePolicy, 'Fail', 'Ignore')),
      at('matchPolicy', among(webhook.matchPolicy, 'Exact', 'Equivalent')),
      at('reinvocationPolicy', among(webhook.reinvocationPolicy, 'Never', 'IfNeeded')),
      at('sideEffects', among(webhook.sideEffects ?? '', 'None', 'NoneOnDryRun')),
      at('timeoutSeconds', inRange(webhook.timeoutSeconds, 1, 30)),
      at('admissionReviewVersions', checkReviewVersions(webhook.admissionReviewVersions)),
      at('namespaceSelector', checkSelector(webhook.namespaceSelector)),
      at('objectSelector', checkSelector(webhook.objectSelector)),
      at('rules', each(webhook.rules, checkRule)),
      at('matchConditions', checkExpressions(webhook.matchConditions)),
    );
  };
  return at('webhooks', each((configuration as WebhookConfiguration).webhooks, checkWebhook));
}

const WEBHOOK = {
  failurePolicy: 'Fail',
  matchPolicy: 'Equivalent',
  namespaceSelector: {},
  objectSelector: {},
  timeoutSeconds: 10,
};

function withWebhookDefaults(configuration: ApiObject): ApiObject {
  const reinvocationPolicy = configuration.kind === 'MutatingWebhookConfiguration' ? 'Never' : undefined;
  return withinEach(configuration, 'webhooks', (given) => {
    const webhook = withinEach({ ...WEBHOOK, reinvocationPolicy, ...given }, 'rules', (rule) => ({
      scope: '*',
      ...rule,
    }));
    return within(webhook, 'clientConfig', (client) =>
      within(client, 'service', (service) => fill(service, { port: 443 })),
    );
  });
}

const webhooksChanged = (next: ApiObject, previous: ApiObject): boolean =>
  !deepEqual((next as WebhookConfiguration).webhooks, (previous as WebhookConfiguration).webhooks);

const WEBHOOK_GAPS = [
  // What the server behind it would change or refuse.
  gap('webhooks * clientConfig', true),
  gap('webhooks * matchConditions * expression', true, isUnsupported),
  gap('webhooks * reinvocationPolicy', false, (policy) => policy !== 'Never'),
];

const definition = (kind: string): KindDefinition => ({
  kind,
  check: checkWebhooks,
  finerDefaults: withWebhookDefaults,
  isNewGeneration: webhooksChanged,
  needsResourceVersion: true,
  gaps: WEBHOOK_GAPS,
});

export const mutatingWebhookConfigurationKind = definition('MutatingWebhookConfiguration');
export const validatingWebhookConfigurationKind = definition('ValidatingWebhookConfiguration');
