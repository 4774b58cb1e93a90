// What the workload properties need to know about a kind. Each kind has a file here and a line in index.ts.
import type { World } from '../../model/environment/world.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import type { Property } from '../property.ts';
import type { Site } from '../site.ts';

/** Why a workload lacks ready pods. */
export interface Diagnosis {
  /** A stable code. */
  readonly cause: string;
  /** A clause that can follow a colon, with no full stop. */
  readonly message: string;
  readonly remedy?: string;
  readonly site?: Site;
  readonly involved: readonly string[];
  /** The process whose view is the cause, if one's is. */
  readonly witness?: string;
}

export interface Rollout {
  /** The user holds it where it is, so neither it nor the number of pods is judged. */
  readonly paused?: boolean;
  /** The pods of the current template, terminal and terminating ones included. The others are old. */
  readonly updated: readonly Pod[];
  /** maxSurge and maxUnavailable as numbers of pods, if the strategy has them. */
  readonly bounds?: Readonly<{ surge: number; unavailable: number }>;
}

/** `pods` are all that the workload controls, terminal and terminating ones included. */
export interface WorkloadRules<T extends ApiObject = ApiObject> {
  readonly kind: string;
  /** The actor that looks after it. */
  readonly controller: string;
  /** How many ready pods it should have at rest. */
  desired(workload: T, world: World): number;
  /** The ready and desired pods by its own status and spec. Called on each write of a workload, so it must be cheap. */
  reported(workload: T): Readonly<{ ready: number; desired: number }>;
  /** Whether this pod is left out of `pods`, as one that the workload neither needs nor has to remove. */
  excuses?(workload: T, pod: Pod, world: World): boolean;
  /** The counts that its status must show at rest, by field. An absent field counts as 0. */
  trueStatus(workload: T, pods: readonly Pod[], world: World): Readonly<Record<string, number>>;
  /** The rollout that is under way. A first deployment is none, nor is one that waits for the user (OnDelete). */
  rollout?(workload: T, pods: readonly Pod[], world: World): Rollout | undefined;
  /** A cause that only this kind has. It is asked before the general ones. */
  diagnose?(workload: T, pods: readonly Pod[], world: World): Diagnosis | undefined;
  /** Its part of `rollout-bounds`: judges the facts that its controller records. */
  readonly bounds?: Property['on'];
}
