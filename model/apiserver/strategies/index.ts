// The strategy of each kind.
import { kindDefinitions } from '../../kinds/index.ts';
import { builtInKinds } from '../../objects/kinds.ts';
import type { ApiServer } from '../server.ts';
import { customStrategy } from './custom.ts';
import type { Strategy } from './strategy.ts';

const STORED_AS_SENT: Strategy = {};

export function strategyOf({ store }: ApiServer, kind: string): Strategy {
  return kindDefinitions.get(kind) ?? (builtInKinds.has(kind) ? STORED_AS_SENT : customStrategy(store, kind));
}
