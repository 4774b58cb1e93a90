// Which objects admission and the kubelets take to exist although the store lacks them.
import { isRecord } from '../objects/edit.ts';
import { idOf } from '../objects/kinds.ts';
import { type ApiObject, splitKey } from '../objects/meta.ts';
import { booleanType, readSetting, type Setting, type Settings } from '../objects/settings.ts';
import { DEFAULT_ACCOUNT } from '../objects/tenancy.ts';

export const assumeMissingSetting: Setting<boolean> = {
  name: 'assume-missing',
  summary: 'Whether what the input refers to but does not hold is assumed to exist.',
  default: 'true',
  type: booleanType,
};

const ASSUMED = ['Namespace', 'ServiceAccount', 'RuntimeClass', 'ConfigMap', 'Secret', 'Service', 'Job'];
const DEFAULT_SUFFIX = `/${DEFAULT_ACCOUNT}`;

/** The values of all fields with `namespace` in their names. */
function namespacesIn(value: unknown, field = ''): string[] {
  if (typeof value === 'string') return /namespace/i.test(field) ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((item) => namespacesIn(item, field));
  return isRecord(value) ? Object.entries(value).flatMap(([name, inner]) => namespacesIn(inner, name)) : [];
}

/**
 * What the scenario brings exists only while the store has it; anything else lives elsewhere in the user's cluster.
 * Upstream waits a second or two for a `default` account, which is enough while its controller runs.
 * A user's controller can name any namespace, so with `onlyNamed` one must be named somewhere in the input.
 */
export function assumedObjectsOf(
  objects: readonly ApiObject[],
  settings: Settings,
  makesAccounts: boolean,
  onlyNamed = false,
): (kind: string, key: string) => boolean {
  const assumeMissing = readSetting(settings, assumeMissingSetting);
  const brought = new Set(objects.filter(({ kind }) => ASSUMED.includes(kind)).map(idOf));
  const named = onlyNamed ? new Set(namespacesIn(objects)) : undefined;
  return (kind, key) =>
    kind === 'ServiceAccount' && key.endsWith(DEFAULT_SUFFIX)
      ? makesAccounts || !brought.has(`Namespace/${splitKey(key).namespace}`)
      : assumeMissing && !brought.has(`${kind}/${key}`) && (kind !== 'Namespace' || (named?.has(key) ?? true));
}
