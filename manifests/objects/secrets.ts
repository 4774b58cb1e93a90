// Keeps Secrets' data out of the scenario, and so out of every trace and report. This runs before anything else looks.
import { LAST_APPLIED } from '../../model/environment/operations/apply.ts';
import type { FieldError } from '../../model/kinds/validation/errors.ts';
import { isRecord } from '../../model/objects/edit.ts';
import { isBase64 } from '../../model/objects/schema/decode.ts';
import { BOOTSTRAP_TOKEN, secretValue, tokenExpiry, tokenIdIn, WITHHELD } from '../../model/objects/secret.ts';
import { toTimestamp } from '../../model/objects/time.ts';
import type { Fields } from '../reading/document.ts';

/** Several tools copy a Secret into an annotation of their own, so only these stay. */
const HARMLESS_ANNOTATION = /^(kubeweave\/|helm\.sh\/|kubernetes\.io\/service-account\.)/;
const HARMLESS_FIELDS = ['apiVersion', 'kind', 'metadata', 'type', 'immutable'];

function only(fields: Fields, keep: (key: string) => boolean): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => keep(key)));
}

/** What a bootstrap token's controllers go by. Each value is made afresh from what it means, and none is copied. */
function bootstrapFacts(secret: Fields): Fields {
  const id = isRecord(secret.metadata) ? tokenIdIn(String(secret.metadata.name)) : undefined;
  const expiry = tokenExpiry(secret);
  return {
    ...(id && secretValue(secret, 'token-id') === id && { 'token-id': btoa(id) }),
    ...(secretValue(secret, 'token-secret') !== '' && { 'token-secret': WITHHELD }),
    ...(secretValue(secret, 'usage-bootstrap-signing') === 'true' && { 'usage-bootstrap-signing': btoa('true') }),
    ...(expiry < Infinity && { expiration: btoa(toTimestamp(expiry)) }),
  };
}

export function withoutData(secret: Fields): Fields {
  const { metadata } = secret;
  const harmless = only(secret, (field) => HARMLESS_FIELDS.includes(field));
  const kept = secret.type === BOOTSTRAP_TOKEN ? { ...harmless, data: bootstrapFacts(secret) } : harmless;
  if (!isRecord(metadata) || metadata.annotations === undefined) return kept;
  const written = isRecord(metadata.annotations) ? metadata.annotations : {};
  return { ...kept, metadata: { ...metadata, annotations: only(written, (key) => HARMLESS_ANNOTATION.test(key)) } };
}

/** A custom resource can wrap whole manifests. */
export function withoutNestedSecrets(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNestedSecrets);
  if (!isRecord(value)) return value;
  if (value.kind === 'Secret' && (value.data !== undefined || value.stringData !== undefined))
    return withoutData(value);
  const fields = Object.entries(value).filter(([key]) => key !== LAST_APPLIED);
  return Object.fromEntries(fields.map(([key, inner]) => [key, withoutNestedSecrets(inner)]));
}

/** What the API server would refuse. The path only leads to the line: a damaged key could be data, so it is not shown. */
export function secretProblem(secret: Fields): FieldError | undefined {
  for (const field of ['data', 'stringData']) {
    const values = secret[field] ?? {};
    if (!isRecord(values)) return { path: [field], message: `${field}: expected a map` };
    for (const [key, value] of Object.entries(values)) {
      const path = [field, key];
      if (!/^[-\w.]{1,253}$/.test(key))
        return { path, message: `${field}: this key may hold only letters, digits, '-', '_' and '.'` };
      if (typeof value !== 'string') return { path, message: `${field}: this value is not a string; put it in quotes` };
      if (field === 'data' && !isBase64(value))
        return { path, message: 'data: this value is not base64; plain text goes in stringData' };
    }
  }
  return undefined;
}
