// What Helm reads from a hook's annotations. Upstream: helm/pkg/release/v1/util/manifest_sorter.go, pkg/action/hooks.go.
import type { ApiObject } from '../../objects/meta.ts';
import { inInstallOrder } from './order.ts';

export const HOOK = 'helm.sh/hook';
const WEIGHT = 'helm.sh/hook-weight';
const DELETE_POLICY = 'helm.sh/hook-delete-policy';

export type HookEvent = `${'pre' | 'post'}-${'install' | 'upgrade' | 'rollback' | 'delete'}`;
type DeletePolicy = 'before-hook-creation' | 'hook-succeeded' | 'hook-failed';

const KNOWN_EVENT = /^((pre|post)-(install|upgrade|rollback|delete)|test|test-success)$/;

function wordsOf({ metadata }: ApiObject, annotation: string): string[] | undefined {
  return metadata.annotations?.[annotation]?.split(',').map((word) => word.trim().toLowerCase());
}

/** One in a dump has run already, and is an object like any other. */
export function isHook({ metadata }: ApiObject): boolean {
  return metadata.annotations?.[HOOK] !== undefined && metadata.uid === undefined;
}

/** Helm passes over a hook with even one event that it does not know. */
export function unknownEventOf(hook: ApiObject): string | undefined {
  return wordsOf(hook, HOOK)?.find((event) => !KNOWN_EVENT.test(event));
}

export function runsAt(object: ApiObject, event: HookEvent): boolean {
  return isHook(object) && unknownEventOf(object) === undefined && wordsOf(object, HOOK)?.includes(event) === true;
}

export function isDeletedOn(hook: ApiObject, policy: DeletePolicy): boolean {
  if (hook.kind === 'CustomResourceDefinition') return false;
  return (wordsOf(hook, DELETE_POLICY) ?? ['before-hook-creation']).includes(policy);
}

function weightOf({ metadata }: ApiObject): number {
  const weight = metadata.annotations?.[WEIGHT] ?? '';
  return /^[-+]?\d+$/.test(weight) ? Number(weight) : 0;
}

/** By weight, then by name, and only then by kind. */
export function hooksAt(objects: readonly ApiObject[], event: HookEvent): ApiObject[] {
  const byName = (a: string, b: string): number => Number(a > b) - Number(a < b);
  return inInstallOrder(objects.filter((object) => runsAt(object, event))).sort(
    (a, b) => weightOf(a) - weightOf(b) || byName(a.metadata.name, b.metadata.name),
  );
}
