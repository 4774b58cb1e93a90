// Whether the model can do what real kubelets did: the same states, endings and victims, at about the same times.
import { InputError } from '../../manifests/input-error.ts';
import type { PolicyChanges } from '../../model/environment/policies.ts';
import { allObjects, type Scenario } from '../../model/environment/scenario.ts';
import { START_ORDERS } from '../../model/kubelet/kubelet.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { promptPods } from './isolate.ts';
import { runOnModel } from './model-run.ts';
import { type KubeletRecording, subjectOf } from './recording.ts';

/**
 * In seconds. A real kubelet relists its containers once a second, and takes a few such rounds for each change. It
 * looks at pressure, sends the Node's status and tries a failed sync again only about every 10 s, and measures a volume
 * once a minute. To these comes the lag of a busy machine.
 */
export const TOLERANCE = { always: 6, polled: 12, volumes: 45, perRestart: 6, perVictim: 3 };
/** A workload that lost this many pods is taken to loop, at whatever pace. */
const LOOP = 8;

type Timeline = KubeletRecording['timelines'][string];
type Side = Readonly<{ name: string; recording: KubeletRecording }>;

/** How long the slowest pod took to start that had nothing to wait for. On an idle machine, a second or two. */
export function lagOf(scenario: Scenario, { timelines }: KubeletRecording): number {
  const startOf = (pod: Pod): number =>
    timelines[`${subjectOf(pod)}: phase`]?.find(([, phase]) => phase !== 'Pending')?.[0] ?? 0;
  return Math.max(0, ...promptPods(scenario).map(startOf));
}

function toleranceFor(scenario: Scenario, real: KubeletRecording): number {
  const text = JSON.stringify(allObjects(scenario));
  const polls =
    scenario.operations.some(({ verb }) => verb === 'pressure') ||
    /Probe"|"ConfigMap"|"Secret"|ephemeral-storage=/.test(text);
  const slow = /"sizeLimit"|"configMap"/.test(text);
  const measured = lagOf(scenario, real) + TOLERANCE.perVictim * real.victims.length;
  return TOLERANCE.always + measured + (polls ? TOLERANCE.polled : 0) + (slow ? TOLERANCE.volumes : 0);
}

const lost = ({ endings }: KubeletRecording, subject: string): number =>
  Object.values(endings[subject] ?? {}).reduce((sum, count) => sum + count, 0);

/** The states that lasted longer than the tolerance on one side, and began at no such time on the other. */
function unmatched(key: string, own: Side, other: Side, tolerance: number): string[] {
  const [subject = '', aspect] = key.split(': ');
  const timeline: Timeline = own.recording.timelines[key] ?? [];
  const theirs: Timeline = other.recording.timelines[key] ?? [];
  const restarts = own.recording.timelines[`${subject}: restarts`] ?? [];
  return timeline.flatMap(([from, value], index) => {
    const to = timeline[index + 1]?.[0] ?? own.recording.ended;
    const slack = tolerance + TOLERANCE.perRestart * restarts.filter(([at, count]) => at <= to && count !== '0').length;
    if (to - from <= slack) return [];
    // A brief flicker on either side splits a state in two, so it is enough that the other side has it by then.
    const holds = theirs.some(
      ([at, held], next) => held === value && at <= from + slack && (theirs[next + 1]?.[0] ?? Infinity) >= from - slack,
    );
    const had = theirs.map(([at, held]) => `${held} at ${at} s`).join(', ') || 'nothing';
    return holds
      ? []
      : `${subject}: ${own.name} has ${aspect} ${value} from ${from} s to ${to} s, and ${other.name} has ${had}`;
  });
}

function endingsDiffer(subject: string, real: KubeletRecording, model: KubeletRecording, tolerance: number): string[] {
  const describe = (recording: KubeletRecording): string => {
    const ways =
      Object.keys(recording.endings[subject] ?? {})
        .sort()
        .join(' or ') || 'not at all';
    return lost(recording, subject) >= LOOP ? `${ways}, again and again` : ways;
  };
  // The other side may have been just about to end it too.
  const isLate = ({ timelines, ended }: KubeletRecording): boolean =>
    (timelines[`${subject}: phase`]?.findLast(([, phase]) => phase !== 'gone')?.[0] ?? 0) > ended - tolerance;
  if (describe(real) === describe(model)) return [];
  if (Math.min(lost(real, subject), lost(model, subject)) === 0 && (isLate(real) || isLate(model))) return [];
  return [`${subject} ended ${describe(real)}, and in the model ${describe(model)}`];
}

function differences(real: KubeletRecording, model: KubeletRecording, tolerance: number): string[] {
  const keysOf = (field: 'timelines' | 'endings'): string[] => Object.keys({ ...real[field], ...model[field] });
  const realSide = { name: 'Kubernetes', recording: real };
  const modelSide = { name: 'the model', recording: model };
  const loops = (key: string): boolean => [real, model].every((side) => lost(side, key.split(': ')[0] ?? '') >= LOOP);
  const found = [
    ...keysOf('endings').flatMap((subject) => endingsDiffer(subject, real, model, tolerance)),
    ...keysOf('timelines')
      .filter((key) => !loops(key))
      .flatMap((key) =>
        [...unmatched(key, realSide, modelSide, tolerance), ...unmatched(key, modelSide, realSide, tolerance)].slice(
          0,
          1,
        ),
      ),
  ];
  // A victim that only one side has reached shows among the endings.
  const shared = Math.min(real.victims.length, model.victims.length);
  if (real.victims.slice(0, shared).some((victim, index) => victim !== model.victims[index]))
    found.push(`the victims were ${real.victims.join(', ')}, and in the model ${model.victims.join(', ')}`);
  return found;
}

/** Nothing if some run of the model agrees. Otherwise, the differences of the closest. */
export function compareKubelets(scenario: Scenario, real: KubeletRecording, broken?: PolicyChanges): string[] {
  if (real.kubernetes !== scenario.kubernetes)
    throw new InputError(`the recording is of Kubernetes ${real.kubernetes}`);
  if (real.began.length !== scenario.operations.length)
    throw new InputError('the recording is of other operations than these');
  const tolerance = toleranceFor(scenario, real);
  let closest: string[] | undefined;
  const variants = ([undefined, 'scheduler', 'node-status'] as const).flatMap((slow) =>
    START_ORDERS.map((startOrder) => ({ startOrder, slow })),
  );
  for (const variant of variants) {
    const found = differences(real, runOnModel(scenario, { ...real, ...variant }, broken), tolerance);
    if (found.length < (closest?.length ?? Infinity)) closest = found;
    if (found.length === 0) break;
  }
  return closest ?? [];
}

export function isLooping(recording: KubeletRecording, subject: string): boolean {
  return lost(recording, subject) >= LOOP;
}
