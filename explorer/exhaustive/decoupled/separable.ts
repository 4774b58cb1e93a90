// Which properties can be judged while the processes are searched apart.
import { drainCompletes } from '../../../invariants/availability/drain-completes.ts';
import { noLostDelete } from '../../../invariants/control-plane/no-lost-delete.ts';
import { prestopFinishes } from '../../../invariants/kubelet/prestop-finishes.ts';
import type { Property } from '../../../invariants/property.ts';
import { deletedPodsReleased } from '../../../invariants/scheduler/deleted-pods-released.ts';
import { noDoubleCount } from '../../../invariants/scheduler/no-double-count.ts';
import { noOvercommit } from '../../../invariants/scheduler/no-overcommit.ts';
import { terminalPodsReleased } from '../../../invariants/scheduler/terminal-pods-released.ts';
import { terminatingPodsHeld } from '../../../invariants/scheduler/terminating-pods-held.ts';
import { noChurn } from '../../../invariants/workloads/no-churn.ts';
import { rolloutBounds } from '../../../invariants/workloads/rollout-bounds.ts';
import { kubeletName } from '../../../model/kubelet/kubelet.ts';
import { SCHEDULER } from '../../../model/scheduler/scheduler.ts';

const isAny = (): boolean => true;
const isScheduler = (process: string): boolean => process === SCHEDULER;

/**
 * The properties whose `on` judges each process by itself, and the processes that it judges. Such a property is shown
 * one process's facts and all writes (before their writer has the reply), with a state of its own for that process. It
 * may read the store, the clock, that process and its machine, and of the events on their way only whether there are any.
 */
const BY_PROCESS = new Map<string, (process: string) => boolean>([
  [drainCompletes.id, isAny],
  [noLostDelete.id, isAny],
  [noChurn.id, isAny],
  [prestopFinishes.id, isAny],
  [rolloutBounds.id, isAny],
  [deletedPodsReleased.id, isScheduler],
  [noDoubleCount.id, isScheduler],
  [terminalPodsReleased.id, isScheduler],
  [terminatingPodsHeld.id, isScheduler],
  [noOvercommit.id, (process) => isScheduler(process) || process.startsWith(kubeletName(''))],
]);

/** A property of that sort which is not built in, and so names its processes itself. */
export interface ProcessProperty extends Property {
  readonly judges: (process: string) => boolean;
}

function processesOf(property: Partial<ProcessProperty> & Property): ProcessProperty['judges'] | undefined {
  return property.judges ?? BY_PROCESS.get(property.id);
}

export function judgesProcess(property: Property, process: string): boolean {
  return processesOf(property)?.(process) ?? false;
}

/** Whether it hears only what the API server does. It may still look at a process, which shows when it does. */
export function judgesStore(property: Property): boolean {
  const { on } = property;
  return !!on && !processesOf(property) && Object.keys(on).every((type) => type === 'write' || type === 'request');
}

/** A process hears nothing of requests and faults, which happen at the center. */
export function isSeparable(property: Property): boolean {
  const { on } = property;
  return !on || (processesOf(property) ? !on.request && !on.fault : judgesStore(property));
}
