// What wording a fact gives.
import { describeId, shortKey } from '../../invariants/wording.ts';
import type { Action } from '../../model/client/actions.ts';
import type { Fact, FactOf, FactType } from '../../model/client/facts.ts';
import { deposedName, isDeposed } from '../../model/client/pause.ts';
import { isHelm } from '../../model/environment/helm/process.ts';
import type { World } from '../../model/environment/world.ts';
import { idOf, splitId } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';

/** `routine` is always folded, `minor` unless it concerns the finding; `key` is what seldom happens in a healthy run. */
export const Weight = { routine: 0, minor: 1, notable: 2, key: 3 } as const;
export type Weight = (typeof Weight)[keyof typeof Weight];

export interface Remark {
  /** A clause in the present tense, whose subject is the step's actor: `binds web-a to node-1`. */
  readonly text: string;
  readonly weight: Weight;
  /** The ids of the objects that it concerns. */
  readonly about: readonly string[];
  /** It happened inside a component, and so weighs less unless that component's view is in question. */
  readonly inner?: boolean;
  /** An object is made, or a pod is bound or gets ready: what any input goes through. */
  readonly comesUp?: boolean;
  /** What follows as a matter of course once a pod is deleted. */
  readonly windsDown?: boolean;

  /** The pod whose place on a node this changed, for the scheduler or in the store. */
  readonly load?: Readonly<{ node: string; pod: Pod }>;
  /** How the summary of a folded stretch counts it: `created`. */
  readonly podEvent?: string;
}

/** A step that has just been taken. */
export interface Scene {
  readonly world: World;
  readonly action: Action;
  readonly facts: readonly Fact[];
}

/** A fact without a wording is routine. */
export type Wording = { readonly [T in FactType]?: (fact: FactOf<T>, scene: Scene) => Remark | undefined };

/** One change to an object, as its writer did it and as a watcher sees it. */
export interface News extends Pick<Remark, 'weight' | 'load' | 'podEvent'> {
  /** `binds web-a to node-1` */
  readonly did: string;
  /** `web-a bound to node-1` */
  readonly seen: string;
}

/** Pods go by their names alone, as there are so many of them in a story. */
export function nameOfId(id: string): string {
  const { kind, key } = splitId(id);
  return kind === 'Pod' || kind === 'Node'
    ? shortKey(key).replace(/.*\//, '')
    : describeId(`${kind}/${key.replace(/.*\//, '')}`);
}

export function nameOf(object: ApiObject): string {
  return nameOfId(idOf(object));
}

/** Upstream's older names, which fit a story's column. */
const SHORT_NAMES = new Map([
  ['horizontal-pod-autoscaler-controller', 'hpa-controller'],
  ['persistentvolume-binder-controller', 'pv-binder'],
  ['persistentvolume-attach-detach-controller', 'attach-detach'],
  ['persistentvolume-protection-controller', 'pv-protection'],
  ['persistentvolumeclaim-protection-controller', 'pvc-protection'],
]);

export function actorName(name: string): string {
  if (isDeposed(name)) return `old ${actorName(name.slice(deposedName('').length))}`;
  const actor = SHORT_NAMES.get(name) ?? name.replace(/^elector\//, '');
  if (isHelm(actor)) return 'helm';
  return actor.startsWith('kubectl/') ? 'kubectl' : actor.replace(/^kubelet\//, 'kubelet ');
}

export function comesUp(previous: ApiObject | undefined, { podEvent }: Pick<News, 'podEvent'>): boolean {
  return !previous || podEvent === 'bound' || podEvent === 'ready';
}

export function withoutPeriod(message: string): string {
  return message.trim().replace(/\.$/, '');
}
