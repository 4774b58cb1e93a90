// Confirms with real kubelets a loop that a kubelet keeps going, such as the eviction storm.
import type { Operation } from '../../model/environment/operations/operation.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { START_ORDERS } from '../../model/kubelet/kubelet.ts';
import { splitId } from '../../model/objects/kinds.ts';
import { splitKey } from '../../model/objects/meta.ts';
import { PRESSURES } from '../../model/objects/node.ts';
import { SECOND } from '../../model/objects/time.ts';
import { isDisturbance } from '../../run/schedule.ts';
import type { Trace } from '../../traces/trace.ts';
import { isLooping } from './compare.ts';
import { type RealKubeletOptions, runOnRealKubelets } from './containment.ts';
import { whyKubeletsCannotRun } from './isolate.ts';
import { runOnModel } from './model-run.ts';

/** Long enough for the periodic check that notices pressure, and then for a slow loop's laps. */
const WATCHED = 60;
const WAIT: Operation = { line: `wait ${WATCHED}s`, verb: 'wait', duration: WATCHED * SECOND };

const subjectOf = ({ finding: { object = '' } }: Trace): string => `pods of ${splitKey(splitId(object).key).name}`;

/**
 * The trace as lines that real kubelets can follow. Nothing if it is no such loop, or needs a fault other than pressure,
 * or an order of steps.
 */
export function asKubeletScenario(trace: Trace): Scenario | undefined {
  const { finding, actions, scenario } = trace;
  if (finding.property !== 'no-churn' || !finding.cause.startsWith('failed:') || scenario.bugs.length > 0)
    return undefined;
  const own = [...scenario.operations];
  const operations: Operation[] = [];
  for (const { verb, subject: node = '', choice } of actions.filter(isDisturbance)) {
    const pressure = verb === 'node-pressure' && PRESSURES.find((each) => each === choice);
    if (pressure) operations.push({ line: `pressure ${node} ${pressure}`, verb: 'pressure', node, pressure });
    else if (verb === 'do') operations.push(...own.splice(0, 1));
    else return undefined;
  }
  const lines = { ...scenario, operations: [...operations, ...own, WAIT] };
  if (whyKubeletsCannotRun(lines)) return undefined;
  const began = lines.operations.map((_, index) => (index + 1) * WATCHED);
  const steering = { began, ended: (began.length + 1) * WATCHED, victims: [], startOrder: START_ORDERS[0] };
  return isLooping(runOnModel(lines, steering), subjectOf(trace)) ? lines : undefined;
}

/** Says what real kubelets did with the workload's pods, and whether that is the trace's loop. */
export async function replayOnKubelets(
  trace: Trace,
  lines: Scenario,
  options: RealKubeletOptions,
): Promise<Readonly<{ loops: boolean; message: string }>> {
  const [recording] = await runOnRealKubelets([lines], options);
  const subject = subjectOf(trace);
  const endings = Object.entries(recording?.endings[subject] ?? {});
  const counts = endings.map(([ending, count]) => `${count} as ${ending}`).join(', ') || 'none';
  const reason = trace.finding.cause.slice('failed:'.length);
  const loops =
    recording !== undefined && isLooping(recording, subject) && endings.some(([ending]) => ending.includes(reason));
  return {
    loops,
    message: `Of the ${subject}, real kubelets ended ${counts}, in ${Math.round(recording?.ended ?? 0)} s.`,
  };
}
