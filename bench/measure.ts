// Timing and reporting for the benchmark. Every figure is a ratio of two things measured in the same run.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { sampler } from '../explorer/sampling/sampler.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import { modelLauncher } from '../run/run.ts';

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

export interface Speed {
  readonly microsecondsPerStep: number;
  readonly runsPerSecond: number;
}

/** Times the real search, with set-up, strategies and properties, over further runs at each call. */
export function speedometer(scenario: Scenario): (milliseconds: number) => Promise<Speed> {
  const sample = sampler(modelLauncher(), scenario, 1);
  let index = 0;
  return async (milliseconds) => {
    const began = performance.now();
    const first = index;
    let steps = 0;
    while (performance.now() - began < milliseconds) steps += (await sample(index++)).steps;
    const elapsed = performance.now() - began;
    return { microsecondsPerStep: (1000 * elapsed) / steps, runsPerSecond: (1000 * (index - first)) / elapsed };
  };
}

export interface Probe {
  readonly peakMiB: number;
  /** The live heap after each tenth of the runs. */
  readonly heapMiB: readonly number[];
}

/** A whole check in a fresh process. */
export function probe(file: string, runs: number, workers: number, heap = false): Probe {
  const script = fileURLToPath(new URL('probe.js', import.meta.url));
  const args = [...(heap ? ['--expose-gc'] : []), script, file, String(runs), String(workers)];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' })) as Probe;
}

/** Prints one line. A missed target makes the benchmark exit with 1. */
export function report(
  what: string,
  value: number,
  target: { atMost: number } | { atLeast: number },
  detail: string,
): void {
  const met = 'atMost' in target ? value <= target.atMost : value >= target.atLeast;
  const goal = 'atMost' in target ? `<= ${target.atMost}` : `>= ${target.atLeast}`;
  console.log(
    `${met ? 'ok    ' : 'MISSED'}  ${what.padEnd(58)} ${value.toFixed(2).padStart(7)}  ${goal.padEnd(7)} ${detail}`,
  );
  if (!met) process.exitCode = 1;
}
