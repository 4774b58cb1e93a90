// Fills in the token Secrets of ServiceAccounts, and deletes those whose account is gone. Before 1.24 it also made one
// for every account. Upstream: pkg/controller/serviceaccount/tokens_controller.go. A token is a placeholder.
import { restore } from '../../apiserver/server.ts';
import { getObject, listObjects } from '../../apiserver/store.ts';
import { write } from '../../apiserver/verbs/write.ts';
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import { type Controller, type Reconcile, watch } from '../../client/controller.ts';
import { isGone, rewrite } from '../../client/rewrite.ts';
import { orRetry, Retry, type Sync } from '../../client/sync.ts';
import { hashText, nameToken } from '../../objects/equality.ts';
import { keyOf, makeKey, splitKey, uidOf } from '../../objects/meta.ts';
import {
  ACCOUNT_NAME,
  ACCOUNT_TOKEN,
  ACCOUNT_UID,
  isAccountToken,
  type Secret,
  WITHHELD,
} from '../../objects/secret.ts';
import type { ServiceAccount } from '../../objects/tenancy.ts';
import type { ControllerDefinition } from '../definition.ts';
import { isNamespaceTerminating } from '../shared/pod-control.ts';
import { accountsMatter } from './service-account.ts';

export const TOKEN_CONTROLLER = 'serviceaccount-token-controller';

export const tokenPolicies = {
  /** Whether every account gets a token Secret unasked. */
  makesTokens: false,
  /** Whether a token is deleted once its account is gone. */
  deletesOrphans: true,
};
type Policies = typeof tokenPolicies;

export function accountKeyOf({ metadata }: Secret): string {
  return makeKey(metadata.namespace, metadata.annotations?.[ACCOUNT_NAME] ?? '');
}

/** A token that names a UID is no token of a later account with the same name. */
export function isTokenOf(token: Secret, account: ServiceAccount | undefined): account is ServiceAccount {
  const uid = token.metadata.annotations?.[ACCOUNT_UID];
  return !!account && accountKeyOf(token) === keyOf(account) && (!uid || uid === uidOf(account));
}

export const isFilled = ({ data }: Secret): boolean => !!data?.token && !!data.namespace;

function filled(token: Secret, account: ServiceAccount): Secret {
  const { namespace = '', name } = account.metadata;
  const annotations = { ...token.metadata.annotations, [ACCOUNT_NAME]: name, [ACCOUNT_UID]: uidOf(account) };
  const data = { token: WITHHELD, namespace: btoa(namespace), ...token.data };
  return { ...token, metadata: { ...token.metadata, annotations }, data };
}

function newToken(account: ServiceAccount, name = ''): Secret {
  const metadata = { name, generateName: `${account.metadata.name}-token-`, namespace: account.metadata.namespace };
  return filled({ apiVersion: 'v1', kind: 'Secret', metadata, type: ACCOUNT_TOKEN }, account);
}

const referring = (account: ServiceAccount, { metadata: { name } }: Secret): ServiceAccount => ({
  ...account,
  secrets: [...(account.secrets ?? []), { name }],
});
const referenceKeys = ({ metadata, secrets = [] }: ServiceAccount): string[] =>
  secrets.map(({ name = '' }) => makeKey(metadata.namespace, name));

function hasToken(account: ServiceAccount, find: (key: string) => Secret | undefined): boolean {
  return referenceKeys(account)
    .map(find)
    .some((secret) => secret && isAccountToken(secret) && isTokenOf(secret, account));
}

function* deleteToken(token: Secret): Reconcile {
  const reply = yield* api.delete(token, { preconditions: { uid: uidOf(token) } });
  if (!reply.ok && !isGone(reply) && reply.reason !== 'Conflict') throw new Retry(reply);
}

/** Upstream remembers the tokens that it has just made; this asks the server for those that its cache lacks. */
function* ensureToken(cached: ServiceAccount): Reconcile {
  const reply = yield* api.get('ServiceAccount', keyOf(cached));
  if (isGone(reply)) return;
  const account = orRetry(reply);
  for (const key of referenceKeys(account)) {
    const secret = yield* api.get('Secret', key);
    if (!isGone(secret) && isTokenOf(orRetry(secret), account)) return;
  }
  const created = yield* api.create(newToken(account));
  if (!created.ok && isNamespaceTerminating(created)) return;
  const token = orRetry(created);
  if ((yield* api.update(referring(account, token))).ok) return;
  yield* deleteToken(token);
  throw new Retry();
}

function* syncAccount(key: string, sync: Sync<unknown>, policies: Policies): Reconcile {
  const account = sync.get('ServiceAccount', key);
  if (!account || !policies.makesTokens) return;
  if (!sync.use((context) => hasToken(account, (each) => context.get('Secret', each)))) yield* ensureToken(account);
}

function* syncToken(token: Secret, sync: Sync<unknown>, policies: Policies): Reconcile {
  let account = sync.get('ServiceAccount', accountKeyOf(token));
  if (!isTokenOf(token, account)) {
    const live = yield* api.get('ServiceAccount', accountKeyOf(token));
    account = isGone(live) ? undefined : orRetry(live);
  }
  if (!isTokenOf(token, account)) return policies.deletesOrphans ? yield* deleteToken(token) : undefined;
  if (isFilled(token)) return;
  const reply = yield* api.update(filled(token, account));
  // After a conflict, the newer version is on its way.
  if (!reply.ok && !isGone(reply) && reply.reason !== 'Conflict') throw new Retry(reply);
}

/** Upstream does not try again if this fails. */
function* dropReference(secret: string, account: ServiceAccount): Reconcile {
  const { name } = splitKey(secret);
  yield* rewrite(account, 'spec', (current) => {
    const kept = current.secrets?.filter((each) => each.name !== name) ?? [];
    return kept.length < (current.secrets?.length ?? 0)
      ? { ...current, secrets: kept.length > 0 ? kept : undefined }
      : undefined;
  });
}

/** A key is an account's, or an account's and one of its Secrets' with a space between. */
function createController(policies: Policies): Controller {
  const enqueueToken = (token: Secret, context: Context<unknown>): void =>
    context.enqueue(`${accountKeyOf(token)} ${keyOf(token)}`);
  const considerToken = (secret: Secret, context: Context<unknown>): void => {
    if (!isAccountToken(secret)) return;
    if (!isFilled(secret) || !isTokenOf(secret, context.get('ServiceAccount', accountKeyOf(secret))))
      enqueueToken(secret, context);
  };
  const considerAccount = (account: ServiceAccount, context: Context<unknown>): void => {
    if (policies.makesTokens && !hasToken(account, (key) => context.get('Secret', key))) context.enqueueObject(account);
  };
  return {
    name: TOKEN_CONTROLLER,
    memory: () => undefined,
    watches: [
      watch('ServiceAccount', {
        add: considerAccount,
        update: (_previous, next, context) => considerAccount(next, context),
        delete(account, context, tombstone) {
          // Upstream does not unwrap a tombstone.
          if (tombstone) return;
          for (const secret of context.list('Secret'))
            if (isAccountToken(secret) && isTokenOf(secret, account)) enqueueToken(secret, context);
        },
      }),
      watch('Secret', {
        add: considerToken,
        update: (_previous, next, context) => considerToken(next, context),
        delete(secret, context) {
          const account = isAccountToken(secret) ? context.get('ServiceAccount', accountKeyOf(secret)) : undefined;
          if (account && referenceKeys(account).includes(keyOf(secret))) enqueueToken(secret, context);
        },
      }),
    ],
    *sync(key, sync) {
      const space = key.lastIndexOf(' ');
      if (space < 0) return yield* syncAccount(key, sync, policies);
      const secret = sync.get('Secret', key.slice(space + 1));
      if (secret) return isAccountToken(secret) ? yield* syncToken(secret, sync, policies) : undefined;
      const account = sync.get('ServiceAccount', key.slice(0, space));
      if (account) yield* dropReference(key.slice(space + 1), account);
    },
  };
}

export const tokenController: ControllerDefinition<Readonly<{ token: Policies }>> = {
  name: TOKEN_CONTROLLER,
  summary: 'Fills in the token Secrets of ServiceAccounts, and deletes those whose account is gone.',
  omits: 'Signing and the CA certificate. It retries without limit, and the 12-hour resync reaches it.',
  hasWork: (surroundings, { token }) =>
    surroundings.touched.includes('Secret') ||
    surroundings.objects.some(isAccountToken) ||
    (token.makesTokens && accountsMatter(surroundings)),
  makes: ['Secret'],
  atBoot(server, _surroundings, { token: policies }) {
    const { store } = server;
    for (const token of listObjects(store, 'Secret').filter(isAccountToken)) {
      const account = getObject(store, 'ServiceAccount', accountKeyOf(token));
      if (isTokenOf(token, account) && !isFilled(token)) write(store, 'Secret', keyOf(token), filled(token, account));
    }
    for (const account of policies.makesTokens ? listObjects(store, 'ServiceAccount') : []) {
      if (hasToken(account, (key) => getObject(store, 'Secret', key))) continue;
      const token = newToken(account, `${account.metadata.name}-token-${nameToken(hashText(keyOf(account)))}`);
      restore(server, 'Secret', token);
      write(store, 'ServiceAccount', keyOf(account), referring(account, token));
    }
  },
  create: ({ token }) => createController(token),
};
