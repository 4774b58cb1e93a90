// The admission chain: every plugin mutates in turn, and after validation every plugin may refuse.
import { memoize } from '../../objects/memo.ts';
import type { ApiObject } from '../../objects/meta.ts';
import { listType, readSetting, type Setting, type Settings } from '../../objects/settings.ts';
import type { Failure } from '../requests.ts';
import type { ApiServer } from '../server.ts';
import { defaultTolerationSeconds } from './default-toleration-seconds.ts';
import { type AdmissionPlugin, isRefusal } from './plugin.ts';
import { priority } from './priority.ts';
import { taintNodesByCondition } from './taint-nodes-by-condition.ts';

/** In upstream's order (pkg/kubeapiserver/options/plugins.go). */
export const admissionPlugins: readonly AdmissionPlugin[] = [taintNodesByCondition, priority, defaultTolerationSeconds];

function pluginsSetting(verb: string): Setting<readonly string[]> {
  const names = admissionPlugins.map((plugin) => plugin.name);
  return {
    name: `${verb}-admission-plugins`,
    summary: `Admission plugins to ${verb}.`,
    default: '',
    type: {
      expected: `a comma-separated list of ${names.join(', ')}`,
      parse(text) {
        const list = listType.parse(text);
        return list?.every((name) => names.includes(name)) ? list : undefined;
      },
    },
  };
}
const enable = pluginsSetting('enable');
const disable = pluginsSetting('disable');

export const admissionSettings: readonly Setting<unknown>[] = [
  enable,
  disable,
  ...admissionPlugins.flatMap((plugin) => plugin.settings ?? []),
];

const chainsByKind = memoize((settings: Settings) => {
  const chains = new Map<string, AdmissionPlugin[]>();
  for (const plugin of admissionPlugins) {
    if (readSetting(settings, disable).includes(plugin.name)) continue;
    if (plugin.offByDefault && !readSetting(settings, enable).includes(plugin.name)) continue;
    for (const kind of plugin.kinds) chains.set(kind, [...(chains.get(kind) ?? []), plugin]);
  }
  return chains;
});

const NONE: readonly AdmissionPlugin[] = [];

function chainOf(server: ApiServer, kind: string): readonly AdmissionPlugin[] {
  return chainsByKind(server.config.settings).get(kind) ?? NONE;
}

export function mutate(server: ApiServer, kind: string, object: ApiObject, previous?: ApiObject): ApiObject | Failure {
  for (const plugin of chainOf(server, kind)) {
    const result = plugin.mutate?.(object, previous, server) ?? object;
    if (isRefusal(result)) return result;
    object = result;
  }
  return object;
}

export function refusalOf(
  server: ApiServer,
  kind: string,
  object: ApiObject,
  previous?: ApiObject,
): Failure | undefined {
  for (const plugin of chainOf(server, kind)) {
    const refusal = plugin.validate?.(object, previous, server);
    if (refusal) return refusal;
  }
  return undefined;
}
