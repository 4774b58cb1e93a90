// Gives every active namespace a ServiceAccount named `default`.
// Upstream: pkg/controller/serviceaccount/serviceaccounts_controller.go.
import { restore } from '../../apiserver/server.ts';
import { getObject, listObjects } from '../../apiserver/store.ts';
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import { watch } from '../../client/controller.ts';
import { Retry } from '../../client/sync.ts';
import { present } from '../../objects/assert.ts';
import { isTerminating, makeKey } from '../../objects/meta.ts';
import { isAccountToken } from '../../objects/secret.ts';
import { BUILT_IN_NAMESPACES, DEFAULT_ACCOUNT, type ServiceAccount } from '../../objects/tenancy.ts';
import type { ControllerDefinition, ManagerOptions } from '../definition.ts';
import { isNamespaceTerminating } from '../shared/pod-control.ts';

export const ACCOUNT_CONTROLLER = 'serviceaccount-controller';

export const serviceAccountPolicies = {
  /** Whether a namespace, as the caches show it, is to be given its account. */
  lacksAccount,
};

function defaultAccount(namespace: string): ServiceAccount {
  return { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: DEFAULT_ACCOUNT, namespace } };
}

function lacksAccount(name: string, context: Context<unknown>): boolean {
  const namespace = context.get('Namespace', name);
  const active = namespace ? !isTerminating(namespace) : BUILT_IN_NAMESPACES.includes(name);
  return active && !context.get('ServiceAccount', makeKey(name, DEFAULT_ACCOUNT));
}

function consider(namespace: string, context: Context<unknown>): void {
  if (lacksAccount(namespace, context)) context.enqueue(namespace);
}

/** Whether anything in the scenario could tell that the default accounts are there. */
export function accountsMatter({ touched, objects }: ManagerOptions): boolean {
  if (touched.includes('Namespace') || touched.includes('ServiceAccount')) return true;
  return objects.some((object) => object.kind === 'ResourceQuota' || isAccountToken(object));
}

export const serviceAccountController: ControllerDefinition<
  Readonly<{ serviceAccount: typeof serviceAccountPolicies }>
> = {
  name: ACCOUNT_CONTROLLER,
  summary: 'Gives every active namespace a ServiceAccount named default.',
  hasWork: accountsMatter,
  makes: ['ServiceAccount'],
  atBoot(server, { objects }) {
    const stored = listObjects(server.store, 'Namespace').filter((namespace) => !isTerminating(namespace));
    const builtIn = BUILT_IN_NAMESPACES.filter((name) => objects.some(({ metadata }) => metadata.namespace === name));
    for (const name of [...stored.map(({ metadata }) => metadata.name), ...builtIn])
      if (!getObject(server.store, 'ServiceAccount', makeKey(name, DEFAULT_ACCOUNT)))
        restore(server, 'ServiceAccount', defaultAccount(name));
  },
  create: ({ serviceAccount: policies }) => ({
    name: ACCOUNT_CONTROLLER,
    memory: () => undefined,
    watches: [
      watch('Namespace', {
        add: ({ metadata }, context) => consider(metadata.name, context),
        update: (_previous, { metadata }, context) => consider(metadata.name, context),
      }),
      watch('ServiceAccount', {
        delete({ metadata }, context) {
          consider(present(metadata.namespace, "a ServiceAccount's namespace"), context);
        },
      }),
    ],
    *sync(name, sync) {
      if (!sync.use((context) => policies.lacksAccount(name, context))) return;
      const reply = yield* api.create(defaultAccount(name));
      if (!reply.ok && reply.reason !== 'AlreadyExists' && !isNamespaceTerminating(reply)) throw new Retry(reply);
    },
  }),
};
