// What an exhaustive search covered, in words and for scripts.
import { plural, series } from '../invariants/wording.ts';
import type { CheckResult, Exhaustion } from './result.ts';

export function describeBounds(faults: number, delays: number, kinds: readonly string[] = []): string {
  const order = delays === Infinity ? 'every order' : delays === 0 ? 'no delay' : `up to ${plural(delays, 'delay')}`;
  const which = kinds.length > 0 ? ` (${kinds.join(', ')})` : '';
  return `${faults === 0 ? 'no fault' : `up to ${plural(faults, 'fault')}${which}`} with ${order}`;
}

/** The bounds that were covered completely, leaving out those that lie within another. */
export function widest({ covered }: Exhaustion): { faults: number; delays: number }[] {
  return covered
    .map((delays, faults) => ({ faults, delays }))
    .filter(({ faults, delays }) => covered.slice(faults + 1).every((later) => later < delays))
    .reverse();
}

/** Labelled rows of a report's summary. */
export function exhaustionRows({ exhaustive, traces, verdict }: CheckResult): [label: string, text: string][] {
  if (!exhaustive) return [];
  const { complete, bounds, coveredKinds, shortest } = exhaustive;
  const covered = widest(exhaustive).map(({ faults, delays }) => describeBounds(faults, delays));
  if (coveredKinds.length > 0) covered.unshift(describeBounds(1, Infinity, coveredKinds));
  const limits = `${plural(bounds.jumps, 'clock jump')} and ${plural(bounds.creates, 'new object')}`;
  const rows: [string, string][] = [
    ['Covered', covered.length > 0 ? `${series(covered)}, as far as ${limits} a run` : 'no bound completely'],
  ];
  for (const nodes of exhaustive.interchangeable)
    rows.push(['Symmetry', `${series([...nodes])} differ only in name, so runs that mirror each other count as one`]);
  if (verdict === 'violation') rows.push(['Not covered', 'the rest: the search ends at the first failure']);
  else if (coveredKinds.length > 0 && bounds.faults === 1 && bounds.delays === Infinity)
    rows.push(['Not covered', 'the other kinds of fault with every order']);
  else if (!complete) rows.push(['Not covered', describeBounds(bounds.faults, bounds.delays)]);
  else if (exhaustive.covered.some((delays) => delays < Infinity))
    rows.push(['Not covered', 'more delays or faults; --max-delays and --max-faults raise those bounds']);
  else rows.push(['Not covered', 'more faults; --max-faults raises that bound']);
  for (const [index, { finding }] of traces.entries()) {
    const known = shortest[index];
    if (!known) continue;
    const faults = known.faults === 0 ? 'no fault' : `up to ${plural(known.faults, 'fault')}`;
    const runs = `with ${faults}, no order gets there in fewer than ${plural(known.atLeast, 'step')}`;
    rows.push([
      'Shortest',
      `${finding.property}: ${known.proven ? runs : `shrunk, and not proven shortest; on the whole input ${runs}`}`,
    ]);
  }
  return rows;
}

/** The fields that `--exhaustive` adds to the JSON. */
export function exhaustionJson({ exhaustive }: CheckResult): object | undefined {
  if (!exhaustive) return undefined;
  const { states, complete, bounds, coveredKinds, interchangeable } = exhaustive;
  const spelt = <T extends { delays: number }>(each: T): object => ({
    ...each,
    delays: each.delays === Infinity ? 'all' : each.delays,
  });
  return {
    states,
    complete,
    bounds: spelt(bounds),
    covered: widest(exhaustive).map(spelt),
    coveredKinds,
    interchangeable,
  };
}
