// One check in a process of its own, so that its memory is its own. See `probe` in measure.ts.
import { checkLoaded } from '../check/check.ts';
import { loadScenario } from '../manifests/load.ts';
import type { Probe } from './measure.ts';

const [file = '', runs, workers] = process.argv.slice(2);
const heapMiB: number[] = [];
await checkLoaded(loadScenario([file], { runs: Number(runs), workers: Number(workers) }), {
  onProgress({ stage, fraction }) {
    if (!globalThis.gc || stage !== 'searching' || fraction < (heapMiB.length + 1) / 10) return;
    globalThis.gc();
    heapMiB.push(process.memoryUsage().heapUsed / 2 ** 20);
  },
});
const result: Probe = { peakMiB: process.resourceUsage().maxRSS / 1024, heapMiB };
console.log(JSON.stringify(result));
