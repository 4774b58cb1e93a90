// What became of a scenario's pods, in the same terms for real kubelets and for the model's.
import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { InputError } from '../../manifests/input-error.ts';
import type { Change } from '../../model/apiserver/store.ts';
import { finishedCondition, type Job } from '../../model/objects/batch.ts';
import { controllerOf, findCondition, uidOf } from '../../model/objects/meta.ts';
import { type Node, PRESSURE_CONDITIONS } from '../../model/objects/node.ts';
import { isReady, isTerminal, type Pod } from '../../model/objects/pod.ts';

const recordingSchema = z.object({
  kubernetes: z.string(),
  /** In seconds from the start: when each of the user's lines took effect, and when the recording ended. */
  began: z.array(z.number()),
  ended: z.number(),
  /** By subject and aspect, such as `pod a: ready`: each value, with the second from which it held. */
  timelines: z.record(z.string(), z.array(z.tuple([z.number(), z.string()]))),
  /** By bare pod or workload: how many of its pods ended in each way. */
  endings: z.record(z.string(), z.record(z.string(), z.number())),
  /** The bare pods and workloads that a kubelet evicted or preempted, in the order of their first loss. */
  victims: z.array(z.string()),
});
export type KubeletRecording = z.infer<typeof recordingSchema>;

export function readKubeletRecording(file: string): KubeletRecording {
  try {
    return recordingSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (error) {
    const cause = error instanceof z.ZodError ? 'it has another shape' : (error as Error).message;
    throw new InputError(`not a readable recording of kubelets: ${cause}`, { file });
  }
}

/** With each timeline on one line. */
export function formatKubeletRecording(recording: KubeletRecording): string {
  const text = JSON.stringify(
    recording,
    (_, value: unknown) => (Array.isArray(value) ? `\0${JSON.stringify(value)}` : value),
    1,
  );
  return `${text.replace(/"\\u0000.*"/g, (quoted) => (JSON.parse(quoted) as string).slice(1))}\n`;
}

/** A pod that has a controller goes by its workload's name. */
export function subjectOf(pod: Pod): string {
  const owner = controllerOf(pod);
  const hash = pod.metadata.labels?.['pod-template-hash'];
  return owner ? `pods of ${hash ? owner.name.replace(`-${hash}`, '') : owner.name}` : `pod ${pod.metadata.name}`;
}

const isDisrupted = ({ status }: Pod): boolean =>
  findCondition(status?.conditions, 'DisruptionTarget')?.reason === 'TerminationByKubelet';

function endingOf(pod: Pod): string {
  const { phase, reason, containerStatuses = [] } = pod.status ?? {};
  const exits = containerStatuses.map(({ state }) => `${state?.terminated?.reason}:${state?.terminated?.exitCode}`);
  // A pod that is rejected after a restart keeps whatever statuses its kubelet had got to.
  const isRejected = pod.status?.message?.startsWith('Pod was rejected');
  return [phase, reason, ...(isRejected ? ['(rejected)'] : exits), isDisrupted(pod) && 'DisruptionTarget']
    .filter(Boolean)
    .join(' ');
}

function aspectsOf(pod: Pod | undefined): Record<string, string> {
  if (!pod) return { phase: 'gone' };
  const { phase = 'Pending', initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  const all = [...initContainerStatuses, ...containerStatuses];
  const waits = all.map(({ state }) => state?.waiting?.reason?.replace('ErrImagePull', 'ImagePullBackOff'));
  return {
    phase,
    ready: String(isReady(pod)),
    restarts: String(all.reduce((sum, { restartCount }) => sum + restartCount, 0)),
    waiting:
      waits.find((reason) => reason === 'ImagePullBackOff' || reason === 'CreateContainerConfigError') ?? 'nothing',
  };
}

const seconds = (time: number): number => Math.round(time / 100) / 10;

export class Recorder {
  private readonly prefix: string;
  private readonly timelines: KubeletRecording['timelines'] = {};
  private readonly victims = new Set<string>();
  /** The last state of every pod, by subject and UID. */
  private readonly pods = new Map<string, Map<string, { pod: Pod; gone: boolean }>>();

  /** `prefix` is taken off the names of nodes. */
  constructor(prefix = '') {
    this.prefix = prefix;
  }

  /** `time` is in milliseconds from the start. */
  observe({ kind, previous, next }: Change, time: number): void {
    const note = (subject: string, aspects: Record<string, string>): void => {
      for (const [aspect, value] of Object.entries(aspects)) {
        const timeline = (this.timelines[`${subject}: ${aspect}`] ??= []);
        if (timeline.at(-1)?.[1] !== value) timeline.push([seconds(time), value]);
      }
    };
    if (kind === 'Node' && next) {
      const { metadata, status } = next as Node;
      const subject = `node ${metadata.name.slice(this.prefix.length)}`;
      const raised = Object.values(PRESSURE_CONDITIONS).filter(
        (type) => findCondition(status?.conditions, type)?.status === 'True',
      );
      if (raised.length > 0 || `${subject}: pressure` in this.timelines)
        note(subject, { pressure: raised.join(' ') || 'none' });
    }
    const finished = kind === 'Job' && next && finishedCondition(next as Job);
    if (finished) note(`job ${next.metadata.name}`, { condition: finished.type });
    if (kind !== 'Pod') return;

    const pod = (next ?? previous) as Pod;
    const subject = subjectOf(pod);
    const own = this.pods.get(subject) ?? new Map<string, { pod: Pod; gone: boolean }>();
    this.pods.set(subject, own.set(uidOf(pod), { pod, gone: !next }));
    if (isTerminal(pod) && isDisrupted(pod)) this.victims.add(subject);
    if (!controllerOf(pod)) return note(subject, aspectsOf(next as Pod | undefined));
    const there = [...own.values()].flatMap((each) => (each.gone ? [] : each.pod));
    const running = there.filter(({ status }) => status?.phase === 'Running').length;
    note(subject, { running: String(running), ready: String(there.filter(isReady).length) });
  }

  /** Times are in milliseconds from the start. */
  finish(kubernetes: string, began: readonly number[], ended: number): KubeletRecording {
    const endings: KubeletRecording['endings'] = {};
    for (const [subject, pods] of this.pods) {
      for (const { pod } of pods.values()) {
        if (!isTerminal(pod)) continue;
        const counts = (endings[subject] ??= {});
        counts[endingOf(pod)] = (counts[endingOf(pod)] ?? 0) + 1;
      }
    }
    const timelines = structuredClone(this.timelines);
    return {
      kubernetes,
      began: began.map(seconds),
      ended: seconds(ended),
      timelines,
      endings,
      victims: [...this.victims],
    };
  }
}
