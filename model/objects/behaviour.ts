// What a pod's containers do, which a manifest cannot say: the `kubeweave/run` and `kubeweave/usage` annotations.
import { Annotation } from './annotations.ts';
import { memoize } from './memo.ts';
import { controllerOf, type Labels } from './meta.ts';
import type { Pod } from './pod.ts';
import { amountOf, type Amounts } from './quantity.ts';
import { podRequests } from './resources.ts';
import { SECOND } from './time.ts';

export interface Behaviour {
  /** From a container's start to its exit; Infinity if it never ends by itself. */
  readonly duration: number;
  readonly exitCode: number;
  readonly becomesReady: boolean;
}

const FOREVER: Behaviour = Object.freeze({ duration: Infinity, exitCode: 0, becomesReady: true });

/** The label outlasts the owner reference when a Job is deleted with its pods orphaned. */
function belongsToJob(pod: Pod): boolean {
  const owner = controllerOf(pod);
  return owner ? owner.kind === 'Job' : pod.metadata.labels?.['batch.kubernetes.io/job-name'] !== undefined;
}

export function behaviourOf(pod: Pod): Behaviour {
  const seconds = pod.metadata.annotations?.[Annotation.runSeconds];
  const run =
    pod.metadata.annotations?.[Annotation.run] ?? (seconds !== undefined || belongsToJob(pod) ? 'succeed' : 'forever');
  if (run === 'never-ready') return { ...FOREVER, becomesReady: false };
  if (run !== 'succeed' && run !== 'fail' && run !== 'crash') return FOREVER;
  const duration = Math.max(0, Math.round(Number(seconds) * SECOND) || 0);
  return { duration, exitCode: run === 'succeed' ? 0 : 1, becomesReady: true };
}

function amountsIn(text: string | undefined): Amounts {
  const pairs = text?.split(',').map((entry) => entry.split('=').map((part) => part.trim())) ?? [];
  return Object.fromEntries(pairs.map(([name = '', quantity]) => [name, amountOf(name, quantity)]));
}

const DEFAULT_STARTUP_SECONDS = 30;

interface Startup {
  readonly usage: Amounts;
  readonly duration: number;
}

const stated = memoize((annotations: Labels): { usage: Amounts; startup: Startup | undefined } => {
  const early = annotations[Annotation.startupUsage];
  const duration = Number(annotations[Annotation.startupSeconds] ?? DEFAULT_STARTUP_SECONDS) * SECOND;
  return {
    usage: amountsIn(annotations[Annotation.usage]),
    startup: early === undefined ? undefined : { usage: amountsIn(early), duration },
  };
});

/** What the pod's annotation says that it uses, if it does. */
export function statedUsage({ metadata: { annotations } }: Pod, resource: string): number | undefined {
  return annotations && stated(annotations).usage[resource];
}

/** What it uses instead just after its containers start. Only autoscalers see that. */
export function startupOf({ metadata: { annotations } }: Pod): Startup | undefined {
  return annotations && stated(annotations).startup;
}

/** By default its request. No process uses nothing, so a pod that requests nothing is over its request. */
export function usageOf(pod: Pod, resource: string): number {
  return statedUsage(pod, resource) ?? (podRequests(pod.spec)[resource] || 1);
}
