// Each Helm command as a list of stages. Upstream: helm/pkg/action/{install,upgrade,rollback,uninstall,hooks}.go.
import { idOf, kindOf } from '../../objects/kinds.ts';
import type { ApiObject } from '../../objects/meta.ts';
import { type HookEvent, hooksAt, isDeletedOn, isHook } from './hooks.ts';
import { inInstallOrder, inUninstallOrder } from './order.ts';
import { isAwaited } from './readiness.ts';
import { type HelmCommand, type HelmFlags, RESOURCE_POLICY } from './release.ts';

export type Stage = Readonly<
  | { type: 'delete' | 'await-gone' | 'await-ready'; objects: readonly ApiObject[] }
  /** `originals` are the same objects as the release had them, from which a patch starts. */
  | { type: 'apply'; objects: readonly ApiObject[]; originals: readonly ApiObject[] }
  /** Deletes what the release no longer has, unless the live object asks to be kept. */
  | { type: 'prune'; objects: readonly ApiObject[] }
  | { type: 'create-hook'; hook: ApiObject; event: HookEvent }
  | { type: 'await-hook'; hook: ApiObject; event: HookEvent; onFailure: readonly Stage[] }
>;

export function ordinary(objects: readonly ApiObject[]): ApiObject[] {
  return objects.filter((object) => !isHook(object));
}

export function isKept({ metadata }: ApiObject): boolean {
  return metadata.annotations?.[RESOURCE_POLICY] === 'keep';
}

function removal(objects: readonly ApiObject[]): Stage[] {
  return objects.flatMap((object): Stage[] => [
    { type: 'delete', objects: [object] },
    { type: 'await-gone', objects: [object] },
  ]);
}

/** A hook that succeeded stays until all of its event have, so that a Job can use an account that came before it. */
function hookStages(objects: readonly ApiObject[], event: HookEvent, { noHooks }: HelmFlags): Stage[] {
  const hooks = noHooks ? [] : hooksAt(objects, event);
  const spent = (some: readonly ApiObject[]): ApiObject[] => some.filter((hook) => isDeletedOn(hook, 'hook-succeeded'));
  return [
    ...hooks.flatMap((hook, index): Stage[] => {
      const onFailure = removal([...(isDeletedOn(hook, 'hook-failed') ? [hook] : []), ...spent(hooks.slice(0, index))]);
      return [
        ...removal(isDeletedOn(hook, 'before-hook-creation') ? [hook] : []),
        { type: 'create-hook', hook, event },
        { type: 'await-hook', hook, event, onFailure },
      ];
    }),
    ...removal(spent(hooks).reverse()),
  ];
}

/** One stage for each kind, so that the cluster can act between a new Service and the new pods behind it. */
function applyStages(objects: readonly ApiObject[], originals: readonly ApiObject[]): Stage[] {
  return [...new Set(objects.map(kindOf))].map((kind) => ({
    type: 'apply',
    objects: objects.filter((object) => kindOf(object) === kind),
    originals: originals.filter((object) => kindOf(object) === kind),
  }));
}

/** `from` and `to` are the release before and after, each with its hooks. */
export function stagesOf(
  command: HelmCommand,
  from: readonly ApiObject[],
  to: readonly ApiObject[],
  flags: HelmFlags,
): Stage[] {
  if (command === 'uninstall') {
    const objects = inUninstallOrder(ordinary(from)).filter((object) => !isKept(object));
    return [
      ...hookStages(from, 'pre-delete', flags),
      { type: 'delete', objects },
      ...(flags.wait ? [{ type: 'await-gone', objects } as const] : []),
      ...hookStages(from, 'post-delete', flags),
    ];
  }
  const originals = inInstallOrder(ordinary(from));
  const objects = inInstallOrder(ordinary(to));
  const ids = new Set(objects.map(idOf));
  const awaited = objects.filter((object) => isAwaited(kindOf(object), flags));
  return [
    ...hookStages(to, `pre-${command}`, flags),
    ...applyStages(objects, originals),
    { type: 'prune', objects: originals.filter((object) => !ids.has(idOf(object))) },
    { type: 'await-ready', objects: awaited },
    ...hookStages(to, `post-${command}`, flags),
  ];
}
