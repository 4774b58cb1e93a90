// What each of a pod's containers does, which a manifest cannot say: the `kubeweave/` annotations, and their defaults.
// An annotation speaks of the app containers, or with `.NAME` appended of one container of any role.
import { Annotation } from './annotations.ts';
import { deepEqual } from './equality.ts';
import { hookLength } from './hooks.ts';
import { controllerOf } from './meta.ts';
import type { Container, Pod } from './pod.ts';
import { SECOND } from './time.ts';
import { type Excess, memoryExcess } from './usage.ts';

export const ExitCode = { error: 1, killed: 137, terminated: 143, lost: 255 } as const;

/** One entry of `kubeweave/needs`. A Service or a Job is in the pod's namespace unless it names another. */
export type Need = Readonly<
  { kind: 'Service' | 'Job'; name: string; namespace?: string } | { kind: 'peers'; count: number }
>;

/** Times are in milliseconds. What is undefined was not stated. */
export interface Behaviour {
  readonly spec: Container;
  readonly role: 'init' | 'sidecar' | 'app';
  /** From its start to its exit; Infinity if it never ends by itself. */
  readonly duration: number;
  readonly exitCode: number;
  /** Set if it is killed for its memory as it starts. */
  readonly outOfMemory: Excess | undefined;
  readonly pullFails: boolean;
  readonly becomesReady: boolean;
  readonly startup: number | undefined;
  readonly needs: readonly Need[];
  /** How long it runs on after SIGTERM, and its exit code then. */
  readonly stop: number | undefined;
  readonly stopCode: number | undefined;
  /** The lengths of its hooks. */
  readonly postStart: number | undefined;
  readonly preStop: number | undefined;
}

/** The label outlasts the owner reference when a Job is deleted with its pods orphaned. */
export function belongsToJob(pod: Pod): boolean {
  const owner = controllerOf(pod);
  return owner ? owner.kind === 'Job' : pod.metadata.labels?.['batch.kubernetes.io/job-name'] !== undefined;
}

/** Undefined if the text is no need. */
export function parseNeed(text: string): Need | undefined {
  const [, count] = /^peers=(\d{1,6})$/.exec(text) ?? [];
  if (count !== undefined) return { kind: 'peers', count: Number(count) };
  const [, kind, namespace, name] = /^(svc|service|job)\/(?:([-a-z\d]+)\/)?([-.a-z\d]+)$/.exec(text) ?? [];
  return name === undefined ? undefined : { kind: kind === 'job' ? 'Job' : 'Service', name, namespace };
}

export function formatNeed(need: Need): string {
  if (need.kind === 'peers') return `peers=${need.count}`;
  return `${need.kind === 'Job' ? 'job' : 'svc'}/${need.namespace ? `${need.namespace}/` : ''}${need.name}`;
}

function milliseconds(seconds: string | undefined): number | undefined {
  if (seconds === undefined) return undefined;
  return seconds === 'never' ? Infinity : Math.max(0, Math.round(Number(seconds) * SECOND) || 0);
}

function behaviourOf(pod: Pod, spec: Container, role: Behaviour['role']): Behaviour {
  const { annotations } = pod.metadata;
  const stated = (key: string): string | undefined =>
    annotations && (annotations[`${key}.${spec.name}`] ?? (role === 'app' ? annotations[key] : undefined));
  const seconds = milliseconds(stated(Annotation.runSeconds));
  const isTask = seconds !== undefined || role === 'init' || (role === 'app' && belongsToJob(pod));
  const run = stated(Annotation.run) ?? (isTask ? 'succeed' : 'forever');
  const fails = run === 'fail' || run === 'crash';
  const outOfMemory = memoryExcess(pod, spec);
  const stopCode = stated(Annotation.stopCode);
  return {
    spec,
    role,
    duration: outOfMemory ? 0 : fails || run === 'succeed' ? (seconds ?? 0) : Infinity,
    exitCode: outOfMemory ? ExitCode.killed : fails ? ExitCode.error : 0,
    outOfMemory,
    pullFails: run === 'pull-fails',
    becomesReady: run !== 'never-ready',
    startup: milliseconds(stated(Annotation.startupSeconds)),
    needs: (stated(Annotation.needs)?.split(',') ?? []).flatMap((text) => parseNeed(text.trim()) ?? []),
    stop: milliseconds(stated(Annotation.stopSeconds)),
    stopCode: stopCode === undefined ? undefined : Number(stopCode),
    postStart: hookLength(spec.lifecycle?.postStart),
    preStop: hookLength(spec.lifecycle?.preStop),
  };
}

/** The pods of one template share their list of containers. */
const known = new WeakMap<readonly Container[], { pod: Pod; behaviours: readonly Behaviour[] }>();

function behaveAlike(a: Pod, b: Pod): boolean {
  return (
    a.spec.initContainers === b.spec.initContainers &&
    a.spec.resources === b.spec.resources &&
    belongsToJob(a) === belongsToJob(b) &&
    deepEqual(a.metadata.annotations, b.metadata.annotations)
  );
}

/** In the order in which they start: the init containers and sidecars, and then the app containers. */
export function behavioursOf(pod: Pod): readonly Behaviour[] {
  const { containers, initContainers = [] } = pod.spec;
  const last = known.get(containers);
  if (last && (last.pod === pod || behaveAlike(last.pod, pod))) return last.behaviours;
  const behaviours = [
    ...initContainers.map((spec) => behaviourOf(pod, spec, spec.restartPolicy === 'Always' ? 'sidecar' : 'init')),
    ...containers.map((spec) => behaviourOf(pod, spec, 'app')),
  ];
  known.set(containers, { pod, behaviours });
  return behaviours;
}
