// What the controllers of ServiceAccounts and their tokens promise.
import { getObject, listObjects } from '../../model/apiserver/store.ts';
import { ACCOUNT_CONTROLLER } from '../../model/controllers/accounts/service-account.ts';
import { accountKeyOf, isFilled, isTokenOf, TOKEN_CONTROLLER } from '../../model/controllers/accounts/token.ts';
import { kindsTouchedBy } from '../../model/environment/operations/operation.ts';
import { allObjects } from '../../model/environment/scenario.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { isTerminating, makeKey } from '../../model/objects/meta.ts';
import { isAccountToken } from '../../model/objects/secret.ts';
import { DEFAULT_ACCOUNT } from '../../model/objects/tenancy.ts';
import type { Property } from '../property.ts';
import { describeId } from '../wording.ts';

export const defaultAccountExists: Property = {
  id: 'default-account-exists',
  summary: 'At rest every active namespace has a ServiceAccount named default.',
  explanation:
    'Judged for the namespaces of the input, when one of your steps adds or deletes a namespace or a ServiceAccount. ' +
    'It is not judged while the serviceaccount controller is switched off.',
  remedy: 'See that no quota or webhook refuses the ServiceAccount.',
  applies: ({ operations }) =>
    operations.flatMap(kindsTouchedBy).some((kind) => kind === 'Namespace' || kind === 'ServiceAccount'),
  atRest({ world: { store, workQueues }, exercised }) {
    if (!workQueues.has(ACCOUNT_CONTROLLER)) return undefined;
    return listObjects(store, 'Namespace').flatMap((namespace) => {
      if (isTerminating(namespace)) return [];
      exercised();
      const key = makeKey(namespace.metadata.name, DEFAULT_ACCOUNT);
      if (getObject(store, 'ServiceAccount', key)) return [];
      const object = idOf(namespace);
      return {
        cause: 'missing',
        message: `${describeId(object)} has no ServiceAccount default, which every pod that names none needs.`,
        object,
        involved: [object, `ServiceAccount/${key}`],
      };
    });
  },
};

export const tokensMatchAccounts: Property = {
  id: 'tokens-match-accounts',
  summary: 'At rest each service-account token Secret is filled in, and none outlives its account.',
  explanation:
    'Judged when the input has a Secret of type kubernetes.io/service-account-token. One that is being deleted, and ' +
    'waits for a finalizer, does not count.',
  remedy: 'Delete the Secret, and make it again once its account exists.',
  applies: (scenario) => allObjects(scenario).some(isAccountToken),
  atRest({ world: { store, workQueues }, exercised }) {
    if (!workQueues.has(TOKEN_CONTROLLER)) return undefined;
    return listObjects(store, 'Secret').flatMap((token) => {
      if (!isAccountToken(token) || isTerminating(token)) return [];
      exercised();
      const account = `ServiceAccount/${accountKeyOf(token)}`;
      const owned = isTokenOf(token, getObject(store, 'ServiceAccount', accountKeyOf(token)));
      if (owned && isFilled(token)) return [];
      return {
        cause: owned ? 'unfilled' : 'orphaned',
        message: `${describeId(idOf(token))} ${owned ? 'never gets a token for' : 'outlives'} ${describeId(account)}.`,
        involved: [idOf(token), account],
      };
    });
  },
};
