// What webhooks, admission policies and conversion webhooks share. Upstream: pkg/apis/admissionregistration/validation,
// and apiserver/pkg/util/webhook.
import type { NamedExpression, NamedRule } from '../../objects/admission-policy.ts';
import type { Webhook, WebhookRule } from '../../objects/webhook.ts';
import { portNumber } from './addresses.ts';
import { all, among, at, distinct, each, type Errors, fail, NONE, refuse, required, some } from './errors.ts';
import { dnsSubdomain, type NameRule, qualifiedName, serviceName, stated } from './names.ts';

function listOrAll(list: readonly string[] | undefined, check: (item: string) => Errors): Errors {
  return all(
    some(list),
    each(list, check),
    refuse(list?.includes('*') && list.length > 1, [], 'may hold nothing beside "*"'),
  );
}

function checkResources(resources: readonly string[] | undefined): Errors {
  const isCovered = (resource: string, index: number): boolean => {
    const [name, subresource] = resource.split('/');
    const wider = ['*/*', ...(subresource === undefined ? [] : [`${name}/*`, `*/${subresource}`])];
    return !!resources?.slice(0, index).some((earlier) => wider.includes(earlier));
  };
  return all(
    some(resources),
    each(resources, (resource, index) =>
      all(required(resource), refuse(isCovered(resource, index), [], 'is covered by a "*" before it')),
    ),
    refuse(resources?.includes('*/*') && resources.length > 1, [], 'may hold nothing beside "*/*"'),
  );
}

export function checkRule({ operations, apiGroups, apiVersions, resources, scope }: WebhookRule | NamedRule): Errors {
  return all(
    at(
      'operations',
      listOrAll(operations, (operation) => among(operation, '*', 'CREATE', 'UPDATE', 'DELETE', 'CONNECT')),
    ),
    at(
      'apiGroups',
      listOrAll(apiGroups, () => NONE),
    ),
    at('apiVersions', listOrAll(apiVersions, required)),
    at('resources', checkResources(resources)),
    at('scope', among(scope, '*', 'Cluster', 'Namespaced')),
  );
}

function checkPath(path: string | undefined): Errors {
  if (!path || path === '/') return NONE;
  if (!path.startsWith('/')) return fail('must begin with /');
  return all(...path.slice(1).replace(/\/$/, '').split('/').map(stated(dnsSubdomain)));
}

export function checkClient({ url, service }: Webhook['clientConfig'] = {}): Errors {
  if ((url === undefined) === !service) return fail('needs exactly one of url and service');
  if (!service) {
    const isPlain = /^https:\/\/[^/?#@]+(\/[^?#]*)?\??#?$/i.test(url ?? '');
    return refuse(!isPlain, 'url', 'must begin with https:// and a host, and have no user, query or fragment');
  }
  const { name, namespace, path, port } = service;
  return at(
    'service',
    all(
      at('name', required(name)),
      at('namespace', required(namespace)),
      at('port', portNumber(port)),
      at('path', checkPath(path)),
    ),
  );
}

export function checkReviewVersions(versions: readonly string[] | undefined): Errors {
  const once = distinct('version');
  return all(
    each(versions, (version) => all(stated(serviceName)(version), once(version))),
    refuse(!versions?.some((version) => version === 'v1' || version === 'v1beta1'), [], 'must hold v1 or v1beta1'),
  );
}

export function checkExpressions(
  list: readonly Partial<NamedExpression>[] | undefined,
  checkName: NameRule = qualifiedName,
): Errors {
  const once = distinct('name');
  return each(list, ({ name, expression }) =>
    all(at('name', all(checkName(name), once(name))), at('expression', required(expression?.trim()))),
  );
}
