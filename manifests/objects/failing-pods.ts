// A dump's pods that crash or cannot pull their image stay so, and so do their successors until the template changes.
import { describeId, plural } from '../../invariants/wording.ts';
import { withDefaults } from '../../model/kinds/defaults/index.ts';
import { Annotation } from '../../model/objects/annotations.ts';
import { failingTemplate } from '../../model/objects/failing-template.ts';
import { idOf, isKind, kindOf, podTemplateOf } from '../../model/objects/kinds.ts';
import { type ApiObject, controllerOf, type Labels } from '../../model/objects/meta.ts';
import { type ContainerStatus, isActive, isReady, type Pod, type PodSpec } from '../../model/objects/pod.ts';
import type { Place } from '../input-error.ts';
import type { Notice } from '../input.ts';
import { asHeldBy } from './release.ts';

/** From the reason for which a container waits to its `kubeweave/run`. */
const WAITING: Readonly<Record<string, string>> = {
  CrashLoopBackOff: 'crash',
  RunContainerError: 'crash',
  ImagePullBackOff: 'pull-fails',
  ErrImagePull: 'pull-fails',
  ErrImageNeverPull: 'pull-fails',
  InvalidImageName: 'pull-fails',
};
/** A dump may catch a crash loop between two back-offs. */
const LOOPING_RESTARTS = 3;

function failureOf({
  ready,
  restartCount,
  state,
  lastState,
}: ContainerStatus): { run: string; reason: string } | undefined {
  const reason = state?.waiting?.reason ?? '';
  const run = Object.hasOwn(WAITING, reason) && WAITING[reason];
  if (run) return { run, reason };
  const exit = state?.terminated ?? lastState?.terminated;
  const loops = !ready && restartCount >= LOOPING_RESTARTS && !!exit?.exitCode;
  return loops ? { run: 'crash', reason: 'CrashLoopBackOff' } : undefined;
}

interface Failing {
  readonly pod: Pod;
  readonly behaviour: Labels;
  readonly reason: string;
}

function failingOf(pod: Pod): Failing[] {
  if (pod.metadata.uid === undefined || !isActive(pod) || pod.metadata.annotations?.[Annotation.run]) return [];
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  const failures = [...initContainerStatuses, ...containerStatuses].flatMap((status) => {
    const failure = failureOf(status);
    return failure ? { ...failure, key: `${Annotation.run}.${status.name}` } : [];
  });
  const [first] = failures;
  const behaviour = Object.fromEntries(failures.map(({ key, run }) => [key, run]));
  return first ? [{ pod, behaviour, reason: first.reason }] : [];
}

/** By the template's containers, since admission may have added others to the pod. */
function runsImagesOf(template: PodSpec, { spec }: Pod): boolean {
  const all = ({ containers, initContainers = [] }: PodSpec): PodSpec['containers'] => [
    ...initContainers,
    ...containers,
  ];
  return all(template).every(({ name, image }) => all(spec).some((each) => each.name === name && each.image === image));
}

function annotated(object: ApiObject, added: Labels | undefined): ApiObject {
  const { metadata } = object;
  return added ? { ...object, metadata: { ...metadata, annotations: { ...added, ...metadata.annotations } } } : object;
}

interface Context {
  readonly kubernetes: string;
  readonly places: ReadonlyMap<string, Place>;
  readonly notices: Notice[];
}

/** Annotates pods, and their controllers, with what their status shows of their containers. */
export function withFailingPods(
  objects: readonly ApiObject[],
  { kubernetes, places, notices }: Context,
): readonly ApiObject[] {
  const pods = objects.flatMap((object) => (isKind(object, 'Pod') ? object : []));
  const failing = pods.flatMap(failingOf);
  if (failing.length === 0) return objects;
  const byUid = new Map(objects.map((object) => [object.metadata.uid, object]));
  const added = new Map(failing.map(({ pod, behaviour }) => [pod as ApiObject, behaviour]));
  const ownerOf = (pod: Pod): string | undefined => controllerOf(pod)?.uid ?? pod.metadata.uid;

  for (const uid of new Set(failing.map(({ pod }) => ownerOf(pod)))) {
    const own = failing.filter(({ pod }) => ownerOf(pod) === uid);
    const owner = byUid.get(uid) ?? own[0]?.pod;
    if (!owner) continue;
    const template = !isKind(owner, 'Pod') && podTemplateOf(asHeldBy(kubernetes, withDefaults(kindOf(owner), owner)));
    // A pod is made of its ReplicaSet's template, even if a webhook has changed its images.
    const isOfTemplate = (pod: Pod): boolean =>
      !!template && (!['StatefulSet', 'DaemonSet'].includes(owner.kind) || runsImagesOf(template.spec, pod));
    // Where another pod of the template is ready, the template is not at fault.
    const works = pods.some((pod) => ownerOf(pod) === uid && isReady(pod) && isOfTemplate(pod));
    const typical = works ? undefined : own.find(({ pod }) => isOfTemplate(pod));
    if (template && typical) added.set(owner, failingTemplate(template, typical.behaviour));
    const who = isKind(owner, 'Pod') ? 'is' : `has ${plural(own.length, 'pod')}`;
    const lasts = typical ? ', also in new pods, until the template changes' : ' until the pod is replaced';
    const message = `${describeId(idOf(owner))} ${who} in ${own[0]?.reason}; assumed to last${lasts}`;
    notices.push({ level: 'assumption', message, place: places.get(idOf(owner)) });
  }
  return objects.map((object) => annotated(object, added.get(object)));
}
