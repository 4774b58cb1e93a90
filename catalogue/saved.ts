// The counterexamples that traces/saved/ must hold.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../manifests/input-error.ts';
import { parseTrace } from '../traces/read-trace.ts';
import { replayTrace } from '../traces/replay.ts';
import { knownFailures } from './catalogue.ts';

export interface Saved {
  readonly path: string;
  /** What the search runs on to find it. */
  readonly input: string;
  readonly bugs: readonly string[];
  readonly property: string;
}

export function savedTraces(root: string): Saved[] {
  const saved = (name: string, input: string, bugs: readonly string[], property: string): Saved => ({
    path: join(root, 'traces/saved', `${name}.json`),
    input: join(root, input),
    bugs,
    property,
  });
  return [
    ...knownFailures.map(({ id, input, bugs, breaks }) => saved(id, input, bugs, breaks)),
    saved('eviction-storm', 'examples/eviction-storm.yaml', [], 'no-churn'),
  ];
}

/** `reproduced` if a replay fails as it should, and otherwise what is wrong with the file. */
export async function verdictOn({ path, bugs, property }: Saved): Promise<string> {
  if (!existsSync(path)) return 'missing';
  try {
    const trace = parseTrace(readFileSync(path, 'utf8'), path);
    if (trace.finding.property !== property || String(trace.scenario.bugs) !== String(bugs))
      return 'of another failure';
    return (await replayTrace(trace)).verdict;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}
