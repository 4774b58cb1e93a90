// Chooses the steps that a reader must see, and sums up the rest.
import type { Finding } from '../traces/finding.ts';
import type { Moment } from './narrator.ts';
import { count, groupBy, series } from './phrases.ts';
import type { StoryStep } from './story.ts';
import { type Remark, Weight } from './wording/remark.ts';

export const MOST_UNFOLDED = 15;
const MOST_ALIKE = 3;
/** A shorter stretch shows only as a gap in the numbers, unless several things happen to pods in it. */
const LONG_STRETCH = 100;
/** A start-up of fewer steps is as quickly told as summed up. */
const LONG_OPENING = 8;

export type Passage<Step> = Readonly<{ step: Step } | { from: number; to: number; summary: string }>;

export interface Plot {
  readonly finding: Finding;
  readonly failingStep: number | undefined;
  readonly lap: Readonly<{ from: number; to: number }> | undefined;
  /** Each object's controller, by id. */
  readonly owners: ReadonlyMap<string, string>;
}

/** 2 for what the finding names, 1 for what those own, 0 for bystanders. */
function closeness(id: string, { finding, owners }: Plot): number {
  const named = (each: string): boolean => each === finding.object || finding.involved.includes(each);
  if (named(id)) return 2;
  const seen = new Set<string>();
  for (let owner = owners.get(id); owner !== undefined && !seen.has(owner); owner = owners.get(owner)) {
    if (named(owner)) return 1;
    seen.add(owner);
  }
  return 0;
}

/** 0 for a step that is never worth showing. */
function relevance({ remarks }: Moment, plot: Plot): number {
  const score = ({ weight, about }: Remark): number => {
    const close = Math.max(0, ...about.map((id) => closeness(id, plot)));
    if (weight === Weight.routine || (close === 0 && weight === Weight.minor)) return 0;
    return weight + (close > 0 ? 1.5 : 0) + close / 2;
  };
  return remarks.reduce((best, remark) => Math.max(best, score(remark)), 0);
}

/** The same for steps that differ only in names and numbers. */
function shapeOf({ step: { actor, text } }: Moment): string {
  return `${actor} ${text}`.replace(/\S*[\d-]\S*/g, '');
}

/** How many steps at the start merely bring the input up. */
function openingLength(moments: readonly Moment[], { lap }: Plot): number {
  const first = moments.findIndex(({ step }) => step.disturbs);
  const calm = moments.slice(0, Math.max(0, Math.min(first, (lap?.from ?? Infinity) - 1)));
  const length = calm.findLastIndex(({ idle }) => idle) + 1;
  const eventful = calm.slice(0, length).some(({ remarks }) => remarks.some(({ weight }) => weight === Weight.key));
  return length >= LONG_OPENING && !eventful ? length : 0;
}

/** Among equals, what is nearer to the failure. */
function byRank(a: { moment: Moment; score: number }, b: typeof a): number {
  return b.score - a.score || b.moment.step.number - a.moment.step.number;
}

function choose(moments: readonly Moment[], plot: Plot, opening: number): Set<Moment> {
  const { lap, failingStep } = plot;
  const inLap = ({ step }: Moment): boolean => lap !== undefined && step.number >= lap.from;
  const candidates = moments
    .slice(opening)
    .map((moment) => ({ moment, score: relevance(moment, plot), shape: shapeOf(moment) }))
    .filter(({ score }) => score > 0);
  const ranked = [...groupBy(candidates, ({ shape }) => shape).values()]
    .flatMap((alike) => {
      // Of many like steps, the first and the latest tell the story. A lap stands for the laps before it.
      const [first] = alike;
      const repeats = alike.some(({ moment }) => inLap(moment));
      const worthy = alike.filter((each) => !repeats || inLap(each.moment) || each === first);
      const promoted = worthy.map((each) => ({
        moment: each.moment,
        score: each.score + (inLap(each.moment) ? 1.25 : 0) + (each === first ? 0.1 : 0),
      }));
      return promoted.sort(byRank).slice(0, MOST_ALIKE);
    })
    .sort(byRank);
  const chosen = new Set(moments.filter(({ step }) => step.disturbs || step.number === failingStep));
  for (const { moment } of ranked) if (chosen.size < MOST_UNFOLDED) chosen.add(moment);
  return chosen;
}

/** `2 pods created, 2 bound and 1 ready`. */
function podEvents(moments: readonly Moment[]): string {
  const events = moments.flatMap(({ remarks }) => remarks.flatMap(({ podEvent }) => podEvent ?? []));
  const totals = [...groupBy(events, (event) => event)];
  return series(totals.map(([event, { length }], index) => `${index === 0 ? count(length, 'pod') : length} ${event}`));
}

function summarize(stretch: readonly Moment[], isOpening: boolean): Passage<StoryStep>[] {
  const [from = 0, to = 0] = [stretch[0]?.step.number, stretch.at(-1)?.step.number];
  const events = podEvents(stretch);
  if (isOpening) return [{ from, to, summary: `the input comes up${events && `: ${events}`}` }];
  const eventful = stretch.filter(({ remarks }) => remarks.some(({ podEvent }) => podEvent)).length > 1;
  if (!eventful && stretch.length < LONG_STRETCH) return [];
  return [{ from, to, summary: events || 'routine steps' }];
}

export function fold(moments: readonly Moment[], plot: Plot): Passage<StoryStep>[] {
  const opening = openingLength(moments, plot);
  const chosen = choose(moments, plot, opening);
  const passages = opening > 0 ? summarize(moments.slice(0, opening), true) : [];
  let stretch: Moment[] = [];
  for (const moment of moments.slice(opening)) {
    if (chosen.has(moment) || moment.step.number === plot.lap?.from) {
      passages.push(...summarize(stretch, false));
      stretch = [];
    }
    if (chosen.has(moment)) passages.push({ step: moment.step });
    else stretch.push(moment);
  }
  return [...passages, ...summarize(stretch, false)];
}
