// Before model version 3 a Secret lost its keys when it was read, and the API server now asks for those of its type.
import { isRecord } from '../model/objects/edit.ts';
import { KEYS_OF_TYPE, WITHHELD } from '../model/objects/secret.ts';
import type { Trace } from './trace.ts';

function completed(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(completed);
  if (!isRecord(value)) return value;
  if (!('metadata' in value))
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, completed(inner)]));
  const keys = value.kind === 'Secret' && !value.data ? KEYS_OF_TYPE.get(String(value.type)) : undefined;
  if (!keys) return value;
  return {
    ...value,
    data: Object.fromEntries(keys.map((key) => [key, key.startsWith('.docker') ? btoa('{}') : WITHHELD])),
  };
}

export function withSecretKeys(trace: Trace): Trace {
  return { ...trace, scenario: completed(trace.scenario) as Trace['scenario'] };
}
