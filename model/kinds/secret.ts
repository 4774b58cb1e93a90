// Upstream: `ValidateSecret` in pkg/apis/core/validation, and the conversion in pkg/apis/core/v1.
import { isRecord, withFields } from '../objects/edit.ts';
import { ACCOUNT_NAME, ACCOUNT_TOKEN, KEYS_OF_TYPE, type Secret, secretValue, toBase64 } from '../objects/secret.ts';
import type { KindDefinition } from './kind.ts';
import { base64Bytes, checkImmutable, checkKeys, MAX_DATA_BYTES } from './validation/data.ts';
import { all, at, type Errors, NONE, refuse, required } from './validation/errors.ts';
import { immutable } from './validation/immutable.ts';

/** `stringData` is only a way to write `data`. */
function secretDefaults(secret: Secret): Secret {
  const { type, stringData } = secret;
  const encoded = Object.entries(stringData ?? {}).map(([key, text]) => [key, toBase64(text)]);
  const data = encoded.length > 0 ? { ...secret.data, ...Object.fromEntries(encoded) } : secret.data;
  return withFields(secret, { type: type || 'Opaque', data, stringData: undefined });
}

function holdsJsonObject(secret: Secret, key: string): boolean {
  try {
    const value: unknown = JSON.parse(secretValue(secret, key));
    return value === null || isRecord(value);
  } catch {
    return false;
  }
}

function checkType(secret: Secret): Errors {
  const { type = '', data = {}, metadata } = secret;
  if (type === ACCOUNT_TOKEN)
    return at(['metadata', 'annotations', ACCOUNT_NAME], required(metadata.annotations?.[ACCOUNT_NAME]));
  const keys = KEYS_OF_TYPE.get(type) ?? [];
  const missing = keys.filter((key) => data[key] === undefined || (key === 'ssh-privatekey' && !data[key]));
  if (type === 'kubernetes.io/basic-auth' && missing.length < keys.length) return NONE;
  const [config = ''] = keys;
  if (missing.length === 0 && config.startsWith('.docker'))
    return refuse(!holdsJsonObject(secret, config), ['data', config], 'must be a JSON object');
  return all(...missing.map((key) => at(['data', key], required(undefined))));
}

function checkSecret(secret: Secret): Errors {
  return all(
    at('data', checkKeys(secret.data)),
    refuse(base64Bytes(secret.data) > MAX_DATA_BYTES, 'data', `may not be more than ${MAX_DATA_BYTES} bytes`),
    checkType(secret),
  );
}

export const secretKind: KindDefinition<Secret> = {
  kind: 'Secret',
  defaults: secretDefaults,
  check: checkSecret,
  checkUpdate: (next, previous) =>
    all(immutable('Secret', next, previous, 'type'), checkImmutable(next, previous, 'data'), checkSecret(next)),
  selectable: ['type'],
};
