// Deletes bootstrap tokens when they expire. Upstream: pkg/controller/bootstrap/tokencleaner.go.
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import { watch } from '../../client/controller.ts';
import { keyOf, uidOf } from '../../objects/meta.ts';
import { isBootstrapToken, type Secret, tokenExpiry } from '../../objects/secret.ts';
import type { ControllerDefinition } from '../definition.ts';

export const TOKEN_CLEANER = 'token-cleaner-controller';

export const tokenCleanerPolicies = {
  /** When a token is to go. */
  expiryOf: (token: Secret): number => tokenExpiry(token),
};

export const tokenCleaner: ControllerDefinition<Readonly<{ tokenCleaner: typeof tokenCleanerPolicies }>> = {
  name: TOKEN_CLEANER,
  aliases: ['tokencleaner'],
  summary: 'Deletes bootstrap tokens when they expire.',
  omits: 'The 12-hour resync reaches it.',
  offByDefault: true,
  needs: ['Secret'],
  create({ tokenCleaner: { expiryOf } }) {
    function consider(secret: Secret, context: Context<unknown>): void {
      const left = isBootstrapToken(secret) ? expiryOf(secret) - context.now : Infinity;
      if (left < Infinity) context.enqueueAfter(keyOf(secret), left);
    }
    return {
      name: TOKEN_CLEANER,
      memory: () => undefined,
      watches: [
        watch('Secret', {
          add: consider,
          update: (_previous, next, context) => consider(next, context),
          delete: (secret, context) => context.cancelTimer(keyOf(secret)),
        }),
      ],
      *sync(key, sync) {
        const token = sync.get('Secret', key);
        if (!token || !isBootstrapToken(token)) return;
        if (expiryOf(token) > sync.now()) return sync.use((context) => consider(token, context));
        // Upstream does not try again if this fails.
        yield* api.delete(token, { preconditions: { uid: uidOf(token) } });
      },
    };
  },
};
