// What the autoscaler remembers, and when it looks again. Upstream looks every period. Here a period in which
// nothing could have changed is skipped, and counts as a repeat of the one before.
import type { Context } from '../../client/context.ts';
import type { HorizontalPodAutoscaler } from '../../objects/autoscaling.ts';
import type { LabelSelector } from '../../objects/selectors.ts';
import type { Past } from './behavior.ts';

/** Replaced whole, never edited. */
export interface Track extends Past {
  readonly namespace: string | undefined;
  /** The id of what it scales. */
  readonly target: string;
  /** When it last looked; periods count from here. */
  readonly lookedAt: number;
  /** What the last look recommended, and each skipped one would have. */
  readonly standing?: number;
  /** Its target's, as of the last look at the metrics. */
  readonly selector?: LabelSelector;
  /** The other autoscalers that then selected some of its pods. */
  readonly rivals?: readonly string[];
  /** What it last wanted the status to be. */
  readonly status?: HorizontalPodAutoscaler['status'];
}

/** By autoscaler key. */
export type Memory = Map<string, Track>;

export function amend({ memory }: Context<Memory>, key: string, fields: Partial<Track>): void {
  const track = memory.get(key);
  if (track) memory.set(key, { ...track, ...fields });
}

/** Sets the timer for the first period that ends after now, and not before `time`. */
export function lookAgain(context: Context<Memory>, key: string, period: number, time = 0): void {
  const track = context.memory.get(key);
  if (!track || time === Infinity) return;
  const periods = Math.ceil((Math.max(time, context.now + 1) - track.lookedAt) / period);
  context.enqueueAfter(key, track.lookedAt + periods * period - context.now);
}

export function withRecommendation(past: Past, replicas: number, at: number, keep: number): Past['recommendations'] {
  return [
    ...past.recommendations.filter((mark) => mark.replicas !== replicas && mark.at > at - keep),
    { replicas, at },
  ];
}
