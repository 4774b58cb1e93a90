// Resolves a pod's priority class. Upstream: plugin/pkg/admission/priority/admission.go.
import { keyOf } from '../../objects/meta.ts';
import { type Pod, type PodSpec, SYSTEM_CRITICAL_PRIORITY } from '../../objects/pod.ts';
import type { PriorityClass } from '../../objects/policy.ts';
import { fill, withFields } from '../../objects/edit.ts';
import { forbidden } from '../errors.ts';
import type { Failure } from '../requests.ts';
import { withParts } from '../../objects/shapes.ts';
import { getObject, listObjects, type Store } from '../store.ts';
import { type AdmissionPlugin, deny } from './plugin.ts';

function priorityClass(name: string, value: number): PriorityClass {
  const apiVersion = 'scheduling.k8s.io/v1';
  return { apiVersion, kind: 'PriorityClass', metadata: { name }, value, preemptionPolicy: 'PreemptLowerPriority' };
}

/** Every cluster has these. The model knows them without storing them. */
export const builtInPriorityClasses: ReadonlyMap<string, PriorityClass> = new Map(
  [
    priorityClass('system-cluster-critical', SYSTEM_CRITICAL_PRIORITY),
    priorityClass('system-node-critical', SYSTEM_CRITICAL_PRIORITY + 1000),
  ].map((each) => [each.metadata.name, each]),
);
const NO_CLASS = priorityClass('', 0);

function globalDefault(store: Store): PriorityClass | undefined {
  if (!store.tables.has('PriorityClass')) return undefined;
  const defaults = listObjects(store, 'PriorityClass').filter((each) => each.globalDefault);
  return defaults.sort((a, b) => a.value - b.value)[0];
}

function classOf(store: Store, { priorityClassName: name }: PodSpec): PriorityClass | undefined {
  if (!name) return globalDefault(store) ?? NO_CLASS;
  return getObject(store, 'PriorityClass', name) ?? builtInPriorityClasses.get(name);
}

// The pods of one template keep sharing one spec.
const resolved = new WeakMap<PodSpec, PodSpec>();

function withClass(spec: PodSpec, { metadata, value: priority, preemptionPolicy }: PriorityClass): PodSpec {
  const priorityClassName = metadata.name || undefined;
  const known = resolved.get(spec);
  const holds =
    known?.priority === priority &&
    known.priorityClassName === priorityClassName &&
    known.preemptionPolicy === preemptionPolicy;
  if (holds) return known;
  const result = withFields(spec, { priorityClassName, priority, preemptionPolicy });
  resolved.set(spec, result);
  return result;
}

/** For a pod that was admitted before the run began: a priority that it has is kept. */
export function withRestoredPriority(store: Store, pod: Pod): Pod {
  if (pod.spec.priority !== undefined) return pod;
  return {
    ...pod,
    spec: withClass(pod.spec, classOf(store, pod.spec) ?? priorityClass(pod.spec.priorityClassName ?? '', 0)),
  };
}

function admitPod(pod: Pod, store: Store): Pod | Failure {
  const { spec } = pod;
  const found = classOf(store, spec);
  const refuse = (cause: string): Failure => deny('Pod', pod, cause);
  if (!found) return refuse(`no PriorityClass with name ${spec.priorityClassName} was found`);
  if ((spec.priority ?? found.value) !== found.value) {
    return refuse(`the integer value of priority (${spec.priority}) must not be provided in pod spec`);
  }
  if ((spec.preemptionPolicy ?? found.preemptionPolicy) !== found.preemptionPolicy) {
    return refuse(`the string value of PreemptionPolicy (${spec.preemptionPolicy}) must not be provided in pod spec`);
  }
  return withParts('Pod', pod, pod.metadata, withClass(spec, found), pod.status);
}

export const priority: AdmissionPlugin = {
  name: 'Priority',
  kinds: ['Pod', 'PriorityClass'],
  mutate(object, previous, { store }) {
    if (object.kind !== 'Pod') return object;
    const pod = object as Pod;
    if (!previous) return admitPod(pod, store);
    if (pod.spec === previous.spec) return pod;
    const { priority, preemptionPolicy } = (previous as Pod).spec;
    return withFields(pod, { spec: fill(pod.spec, { priority, preemptionPolicy }) });
  },
  validate(object, previous, { store }) {
    const other = object.kind !== 'Pod' && (object as PriorityClass).globalDefault ? globalDefault(store) : undefined;
    if (!other || other.metadata.name === previous?.metadata.name) return undefined;
    return forbidden(
      'PriorityClass',
      keyOf(object),
      `PriorityClass ${other.metadata.name} is already marked as default`,
    );
  },
};
