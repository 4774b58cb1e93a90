// What the two controllers of bootstrap tokens promise, when they are switched on.
import { getObject, listObjects } from '../../model/apiserver/store.ts';
import {
  CLUSTER_INFO,
  type ConfigMap,
  SIGNATURE_PREFIX,
  signatureOf,
  SIGNER,
  signingId,
} from '../../model/controllers/bootstrap/signer.ts';
import { TOKEN_CLEANER } from '../../model/controllers/bootstrap/token-cleaner.ts';
import { allObjects } from '../../model/environment/scenario.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { isTerminating, keyOf, uidOf } from '../../model/objects/meta.ts';
import { isBootstrapToken, tokenExpiry } from '../../model/objects/secret.ts';
import type { Property, Violation } from '../property.ts';
import { describeId } from '../wording.ts';

const applies: Property['applies'] = (scenario) => allObjects(scenario).some(isBootstrapToken);

export const clusterInfoSigned: Property = {
  id: 'cluster-info-signed',
  summary: 'At rest cluster-info has a signature for each bootstrap token that may sign, and for no other.',
  explanation:
    'Judged with `--set controllers=*,bootstrapsigner`, when the input has the ConfigMap kube-public/cluster-info. ' +
    'Nothing wakes the signer when a token expires, so the signature of an expired token that still exists may stay.',
  remedy: 'Edit the ConfigMap or a token, which makes the signer look again.',
  applies,
  atRest({ world: { store, workQueues, now }, exercised }) {
    const { data }: Partial<ConfigMap> = getObject(store, 'ConfigMap', CLUSTER_INFO) ?? {};
    const kubeconfig = data?.kubeconfig;
    if (!workQueues.has(SIGNER) || !data || kubeconfig === undefined) return undefined;
    exercised();
    const tokens = new Map(listObjects(store, 'Secret').map((secret) => [signingId(secret), secret]));
    const violation = (cause: string, what: string): Violation => ({
      cause,
      message: `ConfigMap ${CLUSTER_INFO} ${what}.`,
      involved: [`ConfigMap/${CLUSTER_INFO}`],
    });
    for (const [id, token] of tokens)
      if (id && tokenExpiry(token) > now && data[SIGNATURE_PREFIX + id] !== signatureOf(kubeconfig, id))
        return violation('unsigned', `has no valid signature for token ${id}, so no node can join with it`);
    const stale = Object.keys(data).find(
      (key) => key.startsWith(SIGNATURE_PREFIX) && !tokens.has(key.slice(SIGNATURE_PREFIX.length)),
    );
    return stale
      ? violation('stale-signature', `keeps ${stale}, although that token is gone or may not sign`)
      : undefined;
  },
};

/** The state is the earliest expiry that each token has had, by UID. */
export const tokensExpire: Property<Map<string, number>> = {
  id: 'tokens-expire',
  summary: 'A bootstrap token is deleted once it has expired, and not before.',
  explanation:
    'Judged with `--set controllers=*,tokencleaner`. The cleaner acts on its cache, so what counts is the earliest ' +
    'expiry that the token has had.',
  remedy: "The token cleaner must keep a timer for each token's expiry, and check the expiry again before it deletes.",
  applies,
  state: () => new Map(),
  on: {
    write({ actor, change: { previous, next } }, { world: { now }, state, exercised }) {
      if (!previous || !isBootstrapToken(previous)) return undefined;
      const earliest = Math.min(tokenExpiry(previous), state.get(uidOf(previous)) ?? Infinity);
      state.set(uidOf(previous), earliest);
      if (actor !== TOKEN_CLEANER || next) return undefined;
      exercised();
      if (earliest <= now) return undefined;
      const id = idOf(previous);
      return { cause: 'early', message: `${describeId(id)} is deleted before it expires.`, involved: [id] };
    },
  },
  atRest({ world: { store, workQueues } }) {
    const timers = workQueues.get(TOKEN_CLEANER)?.timers;
    if (!timers) return undefined;
    return listObjects(store, 'Secret')
      .filter(
        (token) =>
          isBootstrapToken(token) &&
          !isTerminating(token) &&
          tokenExpiry(token) < Infinity &&
          !timers.has(keyOf(token)),
      )
      .map((token) => ({
        cause: 'kept',
        message: `${describeId(idOf(token))} is never deleted, although it expires.`,
        remedy: 'Delete it by hand once it has expired.',
        involved: [idOf(token)],
      }));
  },
};
