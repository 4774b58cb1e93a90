// What a pod's containers do, which a manifest cannot say: the `kubeweave/run` and `kubeweave/usage` annotations.
import { Annotation } from './annotations.ts';
import { controllerOf } from './meta.ts';
import type { Pod } from './pod.ts';
import { amountOf } from './quantity.ts';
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

/** By default its request. No process uses nothing, so a pod that requests nothing is over its request. */
export function usageOf(pod: Pod, resource: string): number {
  for (const entry of pod.metadata.annotations?.[Annotation.usage]?.split(',') ?? []) {
    const [name, quantity] = entry.split('=');
    if (name?.trim() === resource) return amountOf(resource, quantity);
  }
  return podRequests(pod.spec)[resource] || 1;
}
