// Default checks of ever larger clusters: what a step costs over the whole command, and how far runs differ in cost.
import { sampler } from '../explorer/sampling/sampler.ts';
import { loadScenario } from '../manifests/load.ts';
import { modelLauncher } from '../run/run.ts';
import { measureCheck } from './command.ts';
import { median, report } from './measure.ts';

const NODES = [5, 50, 500];
const NODE_SIZE = 'cpu=4,memory=16Gi';

/** Of ten replicas each. A cluster has one for each node. */
export function deployments(count: number): object[] {
  return Array.from({ length: count }, (_, index) => {
    const labels = { app: `app-${index}` };
    const containers = [{ name: 'main', image: 'app:1', resources: { requests: { cpu: '100m', memory: '64Mi' } } }];
    const template = { metadata: { labels }, spec: { containers } };
    const spec = { replicas: 10, selector: { matchLabels: labels }, template };
    return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: labels.app }, spec };
  });
}

interface Cost {
  readonly nodes: number;
  readonly runs: number;
  readonly microsecondsPerStep: number;
  readonly detail: string;
}

function costOf(nodes: number): Cost {
  const flags = [`--nodes=${nodes}`, `--node-size=${NODE_SIZE}`, '--format=json'];
  const { stdout, cpuSeconds, peakMiB } = measureCheck(deployments(nodes), flags);
  const { runs, steps } = JSON.parse(stdout) as { runs: number; steps: number };
  const detail = `${runs} runs, ${steps} steps, ${cpuSeconds.toFixed(1)} s, ${peakMiB.toFixed(0)} MiB`;
  return { nodes, runs, microsecondsPerStep: (1e6 * cpuSeconds) / steps, detail };
}

/** The CPU time of each run of that check, in microseconds. The first run also plans the others. */
async function runCosts({ nodes, runs }: Cost): Promise<number[]> {
  const { scenario } = loadScenario([{ objects: deployments(nodes) }], { nodes, nodeSize: NODE_SIZE });
  const sample = sampler(modelLauncher(), scenario, 1);
  const costs: number[] = [];
  while (costs.length < runs) {
    const before = process.cpuUsage();
    await sample(costs.length);
    const { user, system } = process.cpuUsage(before);
    costs.push(user + system);
  }
  return costs;
}

export async function growth(): Promise<void> {
  const costs = NODES.map(costOf);
  for (const [index, cost] of costs.entries()) {
    const { nodes, microsecondsPerStep, detail } = cost;
    const smaller = costs[index - 1];
    if (smaller) {
      const ratio = microsecondsPerStep / smaller.microsecondsPerStep;
      report(`a step at ${nodes} nodes / at ${smaller.nodes}`, ratio, { atMost: 2 }, `${detail} / ${smaller.detail}`);
    }
    if (nodes === NODES.at(-1)) continue;
    const runs = await runCosts(cost);
    const [first = NaN, ...later] = runs;
    const beside = `the dearest after the first costs ${(Math.max(...later) / first).toFixed(1)} of that`;
    report(`the dearest run at ${nodes} nodes / the median`, Math.max(...runs) / median(runs), { atMost: 10 }, beside);
  }
}
