// Default checks of one mistake among more and more sound workloads: is it found, and what does the whole check cost?
import { drawn } from '../properties/clusters/index.ts';
import { hiddenAmong, incidents, propertyBrokenBy } from '../properties/incidents.ts';
import { measureCheck } from './command.ts';
import { report } from './measure.ts';

const SIZES = [10, 100, 300];
/** It takes one particular fault, and it ends no run early. */
const TIMED = 'antiaffinity-rollout-deadlock';

function check(incident: string, size: number, ...flags: string[]): { isFound: boolean; seconds: number; mib: number } {
  const objects = drawn(hiddenAmong(incident, size), size);
  const { stdout, cpuSeconds: seconds, peakMiB: mib } = measureCheck(objects, flags);
  return { isFound: stdout.includes(`✗ ${propertyBrokenBy(incident)} `), seconds, mib };
}

export function hidden(): void {
  const timed = SIZES.map((size) => ({ size, ...check(TIMED, size) }));
  for (const [index, { size, seconds, mib }] of timed.entries()) {
    const missed = incidents.filter((incident) => !check(incident, size, '--fail-fast').isFound);
    report(`incidents missed among ${size} workloads`, missed.length, { atMost: 0 }, missed.join(', '));
    report(`peak memory at ${size} workloads / 1 GiB`, mib / 1024, { atMost: 1 }, `${mib.toFixed(0)} MiB`);
    const less = timed[index - 1];
    if (!less) continue;
    const detail = `${seconds.toFixed(1)} s / ${less.seconds.toFixed(1)} s`;
    const atMost = Number((12 ** Math.log10(size / less.size)).toFixed(2));
    report(`a default check of ${size} workloads / of ${less.size}`, seconds / less.seconds, { atMost }, detail);
  }
}
