// Which namespaces, ServiceAccounts and RuntimeClasses admission takes to exist although the store lacks them.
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

const ASSUMED = ['Namespace', 'ServiceAccount', 'RuntimeClass'];
const DEFAULT_SUFFIX = `/${DEFAULT_ACCOUNT}`;

/**
 * What the scenario brings exists only while the store has it; anything else lives elsewhere in the user's cluster.
 * Upstream waits a second or two for a `default` account, which is enough while its controller runs.
 */
export function assumptionsOf(
  objects: readonly ApiObject[],
  settings: Settings,
  makesAccounts: boolean,
): (kind: string, key: string) => boolean {
  const assumeMissing = readSetting(settings, assumeMissingSetting);
  const brought = new Set(objects.filter(({ kind }) => ASSUMED.includes(kind)).map(idOf));
  return (kind, key) =>
    kind === 'ServiceAccount' && key.endsWith(DEFAULT_SUFFIX)
      ? makesAccounts || !brought.has(`Namespace/${splitKey(key).namespace}`)
      : assumeMissing && !brought.has(`${kind}/${key}`);
}
