// The lines that read an object and send one patch. Upstream: kubectl/pkg/cmd/{label,annotate,scale,set,taint,rollout}.
import { describeMismatch } from '../../apiserver/codec.ts';
import { applyPatch, PatchError } from '../../apiserver/patch.ts';
import type { PatchType, Subresource } from '../../apiserver/requests.ts';
import type { Deployment } from '../../objects/apps.ts';
import { idOf, kindOf, podTemplateOf } from '../../objects/kinds.ts';
import { type ApiObject, keyOf } from '../../objects/meta.ts';
import type { Node } from '../../objects/node.ts';
import { decode } from '../../objects/schema/decode.ts';
import { typeOfKind } from '../../objects/schema/types.ts';
import { labelValue } from '../../objects/selectors.ts';
import type { World } from '../world.ts';
import type { ContainerChange, Edit } from './operation.ts';
import { ask, type Refusal, refuse } from './requests.ts';
import { restartPatch, undoPatch } from './rollout.ts';

export type Patch = Readonly<{ patchType: PatchType; patch: unknown; subresource?: Subresource }>;
/** Undefined when the object is already as asked. */
export type Plan = Patch | Refusal | undefined;
type EditOf<T extends Edit['type']> = Extract<Edit, { type: T }>;

const strategic = (patch: unknown): Patch => ({ patchType: 'strategic', patch });

function metadataPatch(object: ApiObject, { type, values, overwrite }: EditOf<'labels' | 'annotations'>): Plan {
  for (const [name, value] of Object.entries(values)) {
    const current = labelValue(object.metadata[type], name);
    if (!overwrite && value !== null && current !== undefined && current !== value)
      return { reason: 'needs-overwrite', name };
  }
  return { patchType: 'merge', patch: { metadata: { [type]: values } } };
}

export function matchesPattern(pattern: string, name: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return name === first;
  let position = name.startsWith(first) ? first.length : Infinity;
  for (const part of parts) {
    const found = name.indexOf(part, position);
    position = found < 0 || position === Infinity ? Infinity : found + part.length;
  }
  return name.endsWith(last) && position <= name.length - last.length;
}

type Named = Readonly<{ name: string }>;
type WithEnv = Named & Readonly<{ env?: readonly Named[] }>;

function containerPatch(container: WithEnv, changes: readonly ContainerChange[]): object {
  const patch: WithEnv = Object.assign({ name: container.name }, ...changes.map((change) => change.patch));
  if (!patch.env) return patch;
  // A variable can refer only to those before it, so new ones go last.
  const order = new Set([...(container.env ?? []), ...patch.env].map(({ name }) => name));
  return { ...patch, '$setElementOrder/env': [...order].map((name) => ({ name })) };
}

function containersPatch(object: ApiObject, { changes }: EditOf<'containers'>): Plan {
  const podSpec = podTemplateOf(object)?.spec;
  const spec: Record<string, object[]> = {};
  const unused = new Set(changes);
  for (const field of ['initContainers', 'containers'] as const) {
    for (const container of podSpec?.[field] ?? []) {
      const matching = changes.filter((change) => matchesPattern(change.name, container.name));
      for (const change of matching) unused.delete(change);
      if (matching.length > 0) (spec[field] ??= []).push(containerPatch(container, matching));
    }
  }
  for (const { name } of unused) return { reason: 'no-container', name };
  if (object.kind === 'Pod') return strategic({ spec });
  const templated = { spec: { template: { spec } } };
  return strategic(object.kind === 'CronJob' ? { spec: { jobTemplate: templated } } : templated);
}

function taintsPatch(node: Node, { add, remove, overwrite }: EditOf<'taints'>): Plan {
  let kept = node.spec?.taints ?? [];
  for (const { key, effect } of [...remove, ...add]) {
    const others = kept.filter((taint) => taint.key !== key || (effect !== undefined && taint.effect !== effect));
    const adding = add.some((taint) => taint.key === key && taint.effect === effect);
    if (adding && !overwrite && others.length < kept.length) return { reason: 'needs-overwrite', name: key };
    if (!adding && others.length === kept.length) return { reason: 'no-taint', name: key };
    kept = others;
  }
  const taints = [...add, ...kept];
  return strategic({ spec: { taints: taints.length > 0 ? taints : null } });
}

/** Only clients from outside have their bodies decoded, and a patch that the user wrote can hold anything too. */
function wrongTypeIn(object: ApiObject, { patchType, patch, subresource }: EditOf<'patch'>): Refusal | undefined {
  if (subresource === 'scale') return undefined;
  try {
    const [mismatch] = decode(applyPatch(object, patchType, patch), typeOfKind(kindOf(object))).mismatches;
    return mismatch && { reason: 'server', code: 422, message: describeMismatch(mismatch) };
  } catch (error) {
    // The server says what is wrong with such a patch.
    if (error instanceof PatchError) return undefined;
    throw error;
  }
}

function plan(world: World, object: ApiObject, edit: Edit): Plan {
  const { paused = false, replicas = 0 } = (object as Partial<Deployment>).spec ?? {};
  switch (edit.type) {
    case 'patch':
      return (
        wrongTypeIn(object, edit) ?? { patchType: edit.patchType, patch: edit.patch, subresource: edit.subresource }
      );
    case 'scale':
      if ((edit.currentReplicas ?? replicas) !== replicas) return { reason: 'other-replicas', replicas };
      return { patchType: 'merge', patch: { spec: { replicas: edit.replicas } }, subresource: 'scale' };
    case 'labels':
    case 'annotations':
      return metadataPatch(object, edit);
    case 'containers':
      return containersPatch(object, edit);
    case 'taints':
      return taintsPatch(object as Node, edit);
    case 'cordon':
    case 'uncordon':
      if (((object as Node).spec?.unschedulable ?? false) === (edit.type === 'cordon')) return undefined;
      return strategic({ spec: { unschedulable: edit.type === 'cordon' || null } });
    case 'pause':
      return paused ? { reason: 'paused' } : strategic({ spec: { paused: true } });
    case 'resume':
      return paused ? strategic({ spec: { paused: null } }) : { reason: 'not-paused' };
    case 'restart':
      return paused ? { reason: 'paused' } : restartPatch(world, object);
    case 'undo':
      return paused ? { reason: 'paused' } : undoPatch(world, object as Deployment, edit.toRevision);
  }
}

export function editObject(world: World, object: ApiObject, edit: Edit): void {
  const planned = plan(world, object, edit);
  if (!planned) return;
  if ('reason' in planned) refuse(world, idOf(object), planned);
  else ask(world, { verb: 'patch', kind: kindOf(object), key: keyOf(object), ...planned });
}
