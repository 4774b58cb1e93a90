// Webhook configurations. Upstream: pkg/apis/admissionregistration/validation. CEL expressions are not compiled.
import { isUnsupported } from '../cel/expression.ts';
import { fill, within, withinEach } from '../objects/edit.ts';
import { deepEqual } from '../objects/equality.ts';
import type { ApiObject } from '../objects/meta.ts';
import type { Webhook, WebhookConfiguration, WebhookRule } from '../objects/webhook.ts';
import { gap, type KindDefinition } from './kind.ts';
import { portNumber } from './validation/addresses.ts';
import { all, among, at, distinct, each, type Errors, inRange, NONE, refuse, required } from './validation/errors.ts';
import { checkSelector } from './validation/metadata.ts';
import { dnsSubdomain, qualifiedName } from './validation/names.ts';

function listOf(list: readonly string[] | undefined, check: (item: string) => Errors): Errors {
  return all(
    refuse(!list?.length, [], 'is required'),
    each(list, (item) => (typeof item === 'string' ? check(item) : refuse(true, [], 'expected a string'))),
  );
}

function checkRule({ operations, apiGroups, apiVersions, resources, scope }: WebhookRule): Errors {
  const orAll = (list: readonly string[] | undefined, check: (item: string) => Errors): Errors =>
    all(listOf(list, check), refuse(list?.includes('*') && list.length > 1, [], 'may hold nothing beside "*"'));
  return all(
    at(
      'operations',
      orAll(operations, (operation) => among(operation, '*', 'CREATE', 'UPDATE', 'DELETE', 'CONNECT')),
    ),
    at(
      'apiGroups',
      orAll(apiGroups, () => NONE),
    ),
    at('apiVersions', orAll(apiVersions, required)),
    at('resources', listOf(resources, required)),
    at('scope', among(scope, '*', 'Cluster', 'Namespaced')),
  );
}

function checkClient({ url, service }: NonNullable<Webhook['clientConfig']>): Errors {
  if (!url === !service) return refuse(true, [], 'exactly one of url or service is required');
  if (!service) return refuse(!/^https:\/\/[^/]/i.test(url ?? ''), 'url', 'must begin with https:// and a host');
  const { name, namespace, path, port } = service;
  return at(
    'service',
    all(
      at('name', required(name)),
      at('namespace', required(namespace)),
      at('port', portNumber(port)),
      refuse(!!path && !path.startsWith('/'), 'path', 'must begin with /'),
    ),
  );
}

function checkWebhooks(configuration: ApiObject): Errors {
  const newName = distinct('name');
  const checkWebhook = (webhook: Webhook): Errors => {
    const { name, admissionReviewVersions: versions } = webhook;
    return all(
      at('name', all(required(name), dnsSubdomain(name), newName(name))),
      refuse(!!name && name.split('.').length < 3, 'name', 'must have at least three parts, as in check.example.com'),
      at('clientConfig', checkClient(webhook.clientConfig ?? {})),
      at('failurePolicy', among(webhook.failurePolicy, 'Fail', 'Ignore')),
      at('matchPolicy', among(webhook.matchPolicy, 'Exact', 'Equivalent')),
      at('reinvocationPolicy', among(webhook.reinvocationPolicy, 'Never', 'IfNeeded')),
      at('sideEffects', among(webhook.sideEffects ?? '', 'None', 'NoneOnDryRun')),
      at('timeoutSeconds', inRange(webhook.timeoutSeconds, 1, 30)),
      refuse(
        !versions?.some((each) => /^v1(beta1)?$/.test(each)),
        'admissionReviewVersions',
        'must hold v1 or v1beta1',
      ),
      at('namespaceSelector', checkSelector(webhook.namespaceSelector)),
      at('objectSelector', checkSelector(webhook.objectSelector)),
      at('rules', each(webhook.rules, checkRule)),
      at(
        'matchConditions',
        each(webhook.matchConditions, ({ name, expression }) =>
          all(at('name', qualifiedName(name)), at('expression', required(expression))),
        ),
      ),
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

export const mutatingWebhookConfigurationKind: KindDefinition = {
  kind: 'MutatingWebhookConfiguration',
  check: checkWebhooks,
  finerDefaults: withWebhookDefaults,
  isNewGeneration: webhooksChanged,
  needsResourceVersion: true,
  gaps: WEBHOOK_GAPS,
};

export const validatingWebhookConfigurationKind: KindDefinition = {
  kind: 'ValidatingWebhookConfiguration',
  check: checkWebhooks,
  finerDefaults: withWebhookDefaults,
  isNewGeneration: webhooksChanged,
  needsResourceVersion: true,
  gaps: WEBHOOK_GAPS,
};
