// PID 1 of the namespaces of containment.ts. It reads a job, runs its scenarios, and prints a recording for each.
import { networkInterfaces } from 'node:os';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { findBinary } from '../control-plane-binaries.ts';
import { UNLIMITED, withControlPlane } from '../control-plane.ts';
import { LiveCluster } from '../live-cluster.ts';
import type { DriverJob, DriverMessage } from './containment.ts';
import { isolate, withoutNodes } from './isolate.ts';
import { RealRun } from './real-run.ts';

/** Kubelets that all start at once starve each other. */
const STAGGER = 4000;
const FLAGS = {
  'kube-apiserver': ['--enable-admission-plugins=PodNodeSelector'],
  'kube-scheduler': UNLIMITED,
  'kube-controller-manager': [],
};

async function drive({ kubernetes, bin, scenarios, atOnce }: DriverJob): Promise<void> {
  const binary = await findBinary('kubelet', kubernetes, bin);
  const isolated = scenarios.map((scenario, index) => isolate(scenario, `s${index}-`));
  await withControlPlane({ kubernetes, bin, flags: FLAGS }, async (plane) => {
    const live = new LiveCluster(plane, withoutNodes(isolated));
    const running = new Set<RealRun>();
    live.onFact = (fact) => running.forEach((run) => run.see(fact));
    await live.boot();
    const waiting = isolated.entries();
    const work = async (_: unknown, lane: number): Promise<void> => {
      await sleep(lane * STAGGER);
      for (const [index, scenario] of waiting) {
        const run = new RealRun({ plane, live, binary }, scenario, `s${index}-`);
        running.add(run);
        const message: DriverMessage = { index, recording: await run.record() };
        running.delete(run);
        await new Promise((resolve) => process.stdout.write(`${JSON.stringify(message)}\n`, resolve));
      }
    };
    await Promise.all(Array.from({ length: Math.min(atOnce, scenarios.length) }, work));
  });
}

function fail(error: unknown): never {
  process.stderr.write(`${error instanceof Error ? error.message : String(error)}\n`);
  process.exit(1);
}

if (process.pid !== 1 || Object.keys(networkInterfaces()).some((name) => name !== 'lo'))
  fail('this is not inside namespaces of its own, so no kubelet is started');

createInterface({ input: process.stdin })
  .once('line', (line) => void drive(JSON.parse(line) as DriverJob).then(() => process.exit(0), fail))
  .once('close', () => process.exit(1));
