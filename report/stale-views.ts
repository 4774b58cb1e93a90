// Who held a stale view at the moment that mattered, and of what.
import { plural, series } from '../invariants/wording.ts';
import { type Delta, isCaughtUp } from '../model/client/informer.ts';
import type { World } from '../model/environment/world.ts';
import type { ApiObject } from '../model/objects/meta.ts';
import type { Finding } from '../run/finding.ts';
import type { Moment } from './narrator.ts';
import type { StaleRead } from './stale-reads.ts';
import { newsOf } from './wording/informers.ts';
import { actorName, Weight } from './wording/remark.ts';

/** One watch that is not up to date. */
export interface Lag {
  readonly process: string;
  readonly kind: string;
  readonly broken: boolean;
  readonly behind: number;
  /** The first events that it has yet to deliver, each with the version that it replaces. */
  readonly unseen: readonly { readonly delta: Delta; readonly previous: ApiObject | undefined }[];
}

const MOST_UNSEEN = 20;

export function lagsOf(world: World, process: string): Lag[] {
  const informers = [...(world.processes.get(process)?.informers.values() ?? [])];
  return informers
    .filter((informer) => !isCaughtUp(informer))
    .map(({ kind, broken, pending, cache }) => {
      const latest = new Map<string, ApiObject>();
      const unseen = pending.slice(0, MOST_UNSEEN).map((delta) => {
        const previous = latest.get(delta.key) ?? cache.objects.get(delta.key);
        latest.set(delta.key, delta.object);
        return { delta, previous };
      });
      return { process, kind, broken, behind: pending.length, unseen };
    });
}

function whose(actor: string): string {
  return actor.startsWith('kubelet ') ? `${actor}'s` : `the ${actor}'s`;
}

function unseenNews({ delta, previous }: Lag['unseen'][number]): ReturnType<typeof newsOf> {
  return newsOf(delta, previous);
}

/** Events that the failing step itself caused are no part of what the witness failed to see. */
function lagsAt(moments: readonly Moment[]): readonly Lag[] {
  const last = moments.at(-1);
  const wrote = last?.step.facts.some(({ type }) => type === 'write');
  return (wrote ? moments.at(-2) : last)?.lags ?? [];
}

export function describeStaleRead({ moment: { step }, lag, missed }: StaleRead): string {
  const watch = `at step ${step.number} ${whose(step.actor)} ${lag.kind} watch`;
  return `${watch} was ${plural(lag.behind, 'event')} behind, and had not shown ${unseenNews(missed).seen}.`;
}

/** For a user's controller, whose runs cost too much to repeat: what it lacked of the finding's objects at the end. */
export function witnessedViews(moments: readonly Moment[], { witness, involved, kind: failure }: Finding): string[] {
  if (witness === undefined || failure !== 'safety') return [];
  return lagsAt(moments).flatMap(({ kind, broken, behind, unseen }) => {
    const watch = `at step ${moments.length} ${whose(actorName(witness))} ${kind} watch`;
    const news = unseen
      .filter(({ delta }) => involved.includes(`${kind}/${delta.key}`))
      .map(unseenNews)
      .filter(({ weight }) => weight > Weight.routine)
      .map(({ seen }) => seen);
    if (broken) return involved.some((id) => id.startsWith(`${kind}/`)) ? `${watch} was broken.` : [];
    return news.length > 0
      ? `${watch} was ${plural(behind, 'event')} behind, and had not shown ${series(news, 3)}.`
      : [];
  });
}
