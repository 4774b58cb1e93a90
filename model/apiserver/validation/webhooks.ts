// The fields of a webhook configuration that the model reads.
import type { ApiObject } from '../../objects/meta.ts';
import type { Webhook, WebhookConfiguration, WebhookRule } from '../../objects/webhook.ts';
import { all, at, distinct, each, type Errors, NONE, oneOf, refuse, required } from './errors.ts';
import { checkSelector } from './metadata.ts';

function checkRule({ operations, apiGroups, apiVersions, resources, scope }: WebhookRule): Errors {
  const checkOperation = (operation: string): Errors => oneOf(operation, '*', 'CREATE', 'UPDATE', 'DELETE', 'CONNECT');
  const names = (list: readonly string[] | undefined): Errors =>
    all(
      required(list),
      each(list, (name) => refuse(typeof name !== 'string', '', 'expected a string')),
    );
  return all(
    at('operations', all(required(operations), each(operations, checkOperation))),
    at('apiGroups', names(apiGroups)),
    at('apiVersions', names(apiVersions)),
    at('resources', names(resources)),
    at('scope', oneOf(scope, '*', 'Cluster', 'Namespaced')),
  );
}

export function checkWebhooks(configuration: ApiObject): Errors {
  const newName = distinct('name');
  const checkWebhook = (webhook: Webhook): Errors => {
    const { url, service } = webhook.clientConfig ?? {};
    const checkService = (): Errors =>
      all(at('name', required(service?.name)), at('namespace', required(service?.namespace)));
    return all(
      at('name', all(required(webhook.name), newName(webhook.name))),
      refuse(!url === !service, 'clientConfig', 'exactly one of url or service is required'),
      at('clientConfig', at('service', service ? checkService() : NONE)),
      at('failurePolicy', oneOf(webhook.failurePolicy, 'Fail', 'Ignore')),
      at('matchPolicy', oneOf(webhook.matchPolicy, 'Exact', 'Equivalent')),
      at('namespaceSelector', checkSelector(webhook.namespaceSelector)),
      at('objectSelector', checkSelector(webhook.objectSelector)),
      at('rules', each(webhook.rules, checkRule)),
    );
  };
  return at('webhooks', each((configuration as WebhookConfiguration).webhooks, checkWebhook));
}
