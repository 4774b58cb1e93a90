// The strategy of each kind.
import { kindDefinitions } from '../../kinds/index.ts';
import { builtInKinds } from '../../objects/kinds.ts';
import { resources } from '../../objects/schema/resources.ts';
import type { ApiServer } from '../server.ts';
import { customStrategy } from './custom.ts';
import type { Strategy } from './strategy.ts';

const STORED_AS_SENT: Strategy = {};
const WITH_STATUS: Strategy = { initialStatus: () => ({}) };

/** Of a built-in kind with no file of its own, which has only what the schema table says. */
const storedOnly = new Map(
  resources
    .filter(({ kind }) => builtInKinds.has(kind))
    .map(({ kind, subresources }) => [kind, subresources?.status ? WITH_STATUS : STORED_AS_SENT]),
);

export function strategyOf({ store }: ApiServer, kind: string): Strategy {
  return kindDefinitions.get(kind) ?? storedOnly.get(kind) ?? customStrategy(store, kind);
}
