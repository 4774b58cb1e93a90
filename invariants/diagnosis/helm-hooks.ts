// A hook that runs before the release's objects exist cannot use them.
import { getObject } from '../../model/apiserver/store.ts';
import { isHook } from '../../model/environment/helm/hooks.ts';
import { allObjects } from '../../model/environment/scenario.ts';
import type { World } from '../../model/environment/world.ts';
import { idOf, podTemplateOf } from '../../model/objects/kinds.ts';
import { type ApiObject, makeKey } from '../../model/objects/meta.ts';
import { inPodSpec } from '../site.ts';
import { describeId } from '../wording.ts';
import type { Diagnosis } from '../workloads/rules.ts';

/** The fields of a pod's spec that name another object: each with the object's kind, and its own field for the name. */
const REFERENCES: Readonly<Record<string, readonly [kind: string, name: string]>> = {
  configMap: ['ConfigMap', 'name'],
  configMapRef: ['ConfigMap', 'name'],
  configMapKeyRef: ['ConfigMap', 'name'],
  secret: ['Secret', 'secretName'],
  secretRef: ['Secret', 'name'],
  secretKeyRef: ['Secret', 'name'],
  persistentVolumeClaim: ['PersistentVolumeClaim', 'claimName'],
};

type Reference = Readonly<{ kind: string; name: string; path: readonly (string | number)[] }>;

function referencesIn(value: unknown, path: Reference['path']): Reference[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value as Record<string, Record<string, unknown> | undefined>).flatMap(([field, inner]) => {
    const at = [...path, Array.isArray(value) ? Number(field) : field];
    if (!Object.hasOwn(REFERENCES, field)) return referencesIn(inner, at);
    const [kind = '', nameField = ''] = REFERENCES[field] ?? [];
    return inner?.optional ? [] : { kind, name: String(inner?.[nameField] ?? inner?.name), path: at };
  });
}

export function whyHookLacksObject({ store, config }: World, workload: ApiObject): Diagnosis | undefined {
  const spec = podTemplateOf(workload)?.spec;
  if (!spec || workload.metadata.annotations?.['helm.sh/hook'] === undefined) return undefined;
  const account = { kind: 'ServiceAccount', name: spec.serviceAccountName ?? '', path: ['serviceAccountName'] };
  for (const { kind, name, path } of [account, ...referencesIn(spec, [])]) {
    const key = makeKey(workload.metadata.namespace, name);
    const id = `${kind}/${key}`;
    const wanted = getObject(store, kind, key)
      ? undefined
      : allObjects(config.scenario).find((each) => idOf(each) === id);
    if (!wanted) continue;
    const what = describeId(id);
    return {
      cause: 'hook-lacks-object',
      message: `it needs ${what}, which Helm has not made when the hook runs`,
      remedy: isHook(wanted)
        ? `Give ${what} the same helm.sh/hook events, and a lower helm.sh/hook-weight.`
        : `Make ${what} a hook of the same events with a lower helm.sh/hook-weight, or run this one as a post hook.`,
      site: inPodSpec(...path),
      involved: [id],
    };
  }
  return undefined;
}
