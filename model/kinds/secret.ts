// Upstream: pkg/registry/core/secret, and pkg/apis/core.
import { ACCOUNT_NAME, ACCOUNT_TOKEN, type Secret } from '../objects/secret.ts';
import type { KindDefinition } from './kind.ts';
import { at, type Errors, NONE, required } from './validation/errors.ts';

/** The keys that other types need are not asked for, since the loader withholds them. */
function checkSecret({ type, metadata }: Secret): Errors {
  if (type !== ACCOUNT_TOKEN) return NONE;
  return at(['metadata', 'annotations', ACCOUNT_NAME], required(metadata.annotations?.[ACCOUNT_NAME]));
}

export const secretKind: KindDefinition<Secret> = {
  kind: 'Secret',
  check: checkSecret,
};
