// What is compared: each object as a line of `field=value`, without generated names, UIDs, times or messages.
import { listObjects, type Store } from '../../model/apiserver/store.ts';
import { allObjects, type Scenario } from '../../model/environment/scenario.ts';
import { idOf, isKind, kindOf, podTemplateOf } from '../../model/objects/kinds.ts';
import { type ApiObject, type Condition, isTerminating } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import type { Taint } from '../../model/objects/taints.ts';
import { isApplied } from '../live-cluster.ts';
import type { Aliases } from './aliases.ts';
import { storageState } from './storage-state.ts';
import { endpointState } from './endpoints.ts';
import { isDefaultAccount, tenancyFields } from './tenancy.ts';

/** Sorted lines by `Kind/name`. Pods that differ only in their generated names share an entry. */
export type State = Readonly<Record<string, readonly string[]>>;

/** What only one side says of the objects under one name, without the fields on which they all agree. */
export type Difference = Readonly<{ object: string; model: readonly string[]; real: readonly string[] }>;

type Fields = Record<string, unknown>;
type Whole = ApiObject & Readonly<{ spec?: Fields; status?: Fields; revision?: number }>;

const MODELLED = new Set([
  ...['Node', 'Pod', 'ReplicaSet', 'ReplicationController', 'Deployment', 'DaemonSet', 'StatefulSet'],
  ...['ControllerRevision', 'Job', 'CronJob', 'PodDisruptionBudget', 'HorizontalPodAutoscaler'],
]);
const STORAGE = ['PersistentVolumeClaim', 'PersistentVolume', 'VolumeAttachment'];
const SPEC = ['replicas', 'paused', 'suspend', 'parallelism', 'completions', 'minReadySeconds', 'unschedulable'];
const CONTROLLERS_ANNOTATIONS = /^(deployment\.kubernetes\.io\/|deprecated\.daemonset\.|batch\.kubernetes\.io\/job-)/;

const listed = (items: readonly string[] | undefined): string | undefined => items?.toSorted().join(',');

function identity({ metadata }: ApiObject, aliases: Aliases): Fields {
  const owners = metadata.ownerReferences?.map(
    ({ kind, name, controller, blockOwnerDeletion }) =>
      `${kind}/${aliases.apply(name)}${controller ? '' : ':not-controller'}${blockOwnerDeletion ? '' : ':not-blocking'}`,
  );
  const labels = Object.entries(metadata.labels ?? {}).map(([key, value]) => [
    `label:${key}`,
    key.endsWith('controller-uid') ? 'UID' : aliases.apply(value) || '""',
  ]);
  return { owners: listed(owners), ...(Object.fromEntries(labels) as Fields) };
}

function podFields({ spec, status }: Pod): Fields {
  const tolerations = spec.tolerations?.map(({ key, value, effect, tolerationSeconds }) =>
    [key?.replace('node.kubernetes.io/', '') ?? '*', value, effect, tolerationSeconds]
      .filter((part) => part !== undefined && part !== '')
      .join(':'),
  );
  return {
    node: spec.nodeName,
    nominated: status?.nominatedNodeName,
    priority: spec.priority,
    tolerations: listed(tolerations),
    phase: status?.phase,
    reason: status?.reason,
    qos: status?.qosClass,
  };
}

/** Every field of a workload's status. Of a list or a map, its size; of a time, whether it is set. */
function statusFields({ metadata, status = {} }: Whole, aliases: Aliases): Fields {
  const size = (value: unknown): number =>
    Array.isArray(value) ? value.length : Object.values(value ?? {}).flat().length;
  const entries = Object.entries(status).map(([field, value]) => {
    if (field === 'conditions') return [field, undefined];
    // Generations count writes, and their number depends on the order of events.
    if (field === 'observedGeneration') return ['observed', value === metadata.generation ? 'latest' : 'earlier'];
    if (field.endsWith('Time')) return [`status.${field}`, value && 'set'];
    if (typeof value === 'object') return [`status.${field}`, size(value)];
    return [`status.${field}`, typeof value === 'string' ? aliases.apply(value) : value];
  });
  return Object.fromEntries(entries) as Fields;
}

function fieldsOf(object: Whole, aliases: Aliases): Fields {
  const { metadata, spec, status } = object;
  const fields: Fields = {
    ...identity(object, aliases),
    terminating: isTerminating(object),
    finalizers: listed(metadata.finalizers),
    revision: object.revision,
    images: listed(podTemplateOf(object)?.spec.containers.map(({ image }) => image ?? '')),
    taints: listed(
      (spec?.taints as Taint[] | undefined)?.map((t) => [t.key, t.value || [], t.effect].flat().join(':')),
    ),
    ...(isKind(object, 'Pod') ? podFields(object) : object.kind !== 'Node' && statusFields(object, aliases)),
  };
  for (const field of SPEC) fields[`spec.${field}`] = spec?.[field];
  for (const [key, value] of Object.entries(metadata.annotations ?? {}))
    if (CONTROLLERS_ANNOTATIONS.test(key)) fields[key.slice(key.indexOf('/') + 1)] = value;
  for (const { type, status: holds, reason } of (status?.conditions ?? []) as Condition[]) {
    // On both sides these come from the model's kubelets, and no real component reads or writes them.
    if (type === 'PodReadyToStartContainers') continue;
    fields[type] = reason && !(type === 'Initialized' && holds === 'True') ? `${holds}:${reason}` : holds;
  }
  return fields;
}

/** As in the API, a zero is the same as nothing. */
function lineOf(fields: Fields): string {
  return Object.entries(fields)
    .flatMap(([field, value]) => (value ? `${field}=${String(value).replaceAll(' ', '_')}` : []))
    .sort()
    .join(' ');
}

/** Of the input's other kinds, only whether each object exists. */
export function stateOf(store: Store, scenario: Scenario, aliases: Aliases): State {
  const given = allObjects(scenario);
  const ids = new Set(given.map(idOf));
  const state: Record<string, string[]> = {};
  for (const kind of new Set([...MODELLED, ...given.map(kindOf).filter(isApplied)])) {
    for (const object of listObjects(store, kind)) {
      let fields: Fields;
      if (MODELLED.has(kind)) fields = fieldsOf(object as Whole, aliases);
      else if (STORAGE.includes(kind)) continue;
      else if (ids.has(idOf(object)) || isDefaultAccount(object, ids)) fields = {};
      else continue;
      (state[`${kind}/${aliases.nameOf(object)}`] ??= []).push(
        lineOf({ ...fields, ...tenancyFields(object, scenario) }) || 'exists',
      );
    }
  }
  for (const [name, object, fields] of storageState(store, scenario))
    (state[name] ??= []).push(lineOf({ ...identity(object, aliases), ...fields }) || 'exists');
  Object.assign(state, endpointState(store, scenario, aliases));
  for (const lines of Object.values(state)) lines.sort();
  return state;
}

function without(lines: readonly string[], others: readonly string[]): string[] {
  const left = [...others];
  return lines.filter((line) => !left.includes(line) || !left.splice(left.indexOf(line), 1));
}

export function differences(model: State, real: State): Difference[] {
  return [...new Set([...Object.keys(model), ...Object.keys(real)])].sort().flatMap((object) => {
    const [ours = [], theirs = []] = [model[object], real[object]];
    const sides = [without(ours, theirs), without(theirs, ours)].map((lines) => lines.map((line) => line.split(' ')));
    const all = sides.flat();
    if (all.length === 0) return [];
    const isShared = (field: string): boolean =>
      sides.every((side) => side.length > 0) && all.every((fields) => fields.includes(field));
    const [inModel = [], inReal = []] = sides.map((side) =>
      side.map((fields) => fields.filter((field) => !isShared(field)).join(' ') || '(unset)'),
    );
    return { object, model: inModel, real: inReal };
  });
}
