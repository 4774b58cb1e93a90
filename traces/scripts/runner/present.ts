// The commands that show how things stand.
import { schedulerMemory } from '../../../invariants/scheduler/scheduler-view.ts';
import { LineError } from '../../../manifests/lines/words.ts';
import { getObject, listObjects } from '../../../model/apiserver/store.ts';
import { CONTROLLER_MANAGER } from '../../../model/controllers/manager.ts';
import type { World } from '../../../model/environment/world.ts';
import { activeWorkers, type KubeletMemory } from '../../../model/kubelet/memory.ts';
import { type ApiObject, controllerOf, keyOf, uidOf } from '../../../model/objects/meta.ts';
import { isActive, isTerminal, type Pod } from '../../../model/objects/pod.ts';
import { formatAmount } from '../../../model/objects/quantity.ts';
import { holdsQuota } from '../../../model/objects/quota.ts';
import { allocatableOf, podRequests } from '../../../model/objects/resources.ts';
import type { PodReference } from '../../../model/objects/service.ts';
import { podStatus } from '../../../model/kinds/columns/pod-status.ts';
import { isColumn, NOTHING, parseColumn } from './columns.ts';
import { type Look, parseKind } from './look.ts';
import type { Session } from './session.ts';

/** All of a kind if no name is given. */
function select({ world, nicknames }: Session, kind: string, names: readonly string[]): ApiObject[] {
  const nameOf = ({ metadata }: ApiObject): string => nicknames.shorten(metadata.name);
  return listObjects(world.store, kind)
    .filter((object) => names.length === 0 || names.includes(nameOf(object)))
    .toSorted((a, b) => nameOf(a).localeCompare(nameOf(b), 'en', { numeric: true }));
}

function admitted(world: World, node: string | undefined): Pod[] {
  const memory = world.workQueues.get(`kubelet/${node}`)?.memory as KubeletMemory | undefined;
  return memory ? activeWorkers(memory).map(({ pod }) => pod) : [];
}

function cpu(amount = 0): string {
  return `${formatAmount('cpu', amount)} CPU`;
}

const get: Look = (session, { words }) => {
  const kind = parseKind(words.shift());
  const rest = words.splice(0);
  const columns = rest.filter(isColumn).map((word) => parseColumn(kind, word));
  const objects = select(
    session,
    kind,
    rest.filter((word) => !isColumn(word)),
  );
  return {
    header: ['NAME', ...columns.map(({ title }) => title)],
    rows: objects.map((object) => [
      object.metadata.name,
      ...columns.map(({ cell }) => cell(object, session.world.now)),
    ]),
  };
};

const count: Look = (session, args) => {
  const { header, rows } = get(session, args);
  const counts = new Map<string, number>();
  for (const [, ...cells] of rows) counts.set(cells.join('\t'), (counts.get(cells.join('\t')) ?? 0) + 1);
  return {
    header: ['COUNT', ...header.slice(1)],
    rows: [...counts.keys()].sort().map((cells) => [String(counts.get(cells)), ...cells.split('\t')]),
  };
};

const usage: Look = ({ world }, { words }) => {
  const total = (pods: readonly Pod[]): string =>
    cpu(pods.reduce((sum, { spec }) => sum + (podRequests(spec).cpu ?? 0), 0));
  const rows = words.splice(0).map((name) => {
    const node = getObject(world.store, 'Node', name);
    if (!node) throw new LineError(`there is no Node "${name}"`);
    const bound = listObjects(world.store, 'Pod', { node: name });
    return [
      name,
      cpu(allocatableOf(node).cpu),
      total(bound.filter((pod) => !isTerminal(pod))),
      cpu(schedulerMemory(world)?.snapshot.nodes.get(name)?.requested.cpu),
      total(admitted(world, name)),
    ];
  });
  return { header: ['NODE', 'ALLOCATABLE', 'STORE', 'SCHEDULER', 'KUBELET'], rows };
};

/** As the stored Endpoints and EndpointSlices list it. */
function listings({ store }: World, pod: Pod): string[] {
  const isPod = ({ targetRef }: { targetRef?: PodReference }): boolean => targetRef?.uid === uidOf(pod);
  const subsets = listObjects(store, 'Endpoints').flatMap((each) => each.subsets ?? []);
  const among = (list: 'addresses' | 'notReadyAddresses'): boolean => subsets.some((each) => each[list]?.some(isPod));
  const slice = listObjects(store, 'EndpointSlice')
    .flatMap(({ endpoints }) => endpoints ?? [])
    .find(isPod)?.conditions;
  const ending = slice?.serving ? 'terminating, serving' : 'terminating';
  return [
    among('addresses') ? 'ready' : among('notReadyAddresses') ? 'not ready' : NOTHING,
    !slice ? NOTHING : slice.terminating ? ending : slice.ready ? 'ready' : 'not ready',
  ];
}

/** `--as` names the state, in place of the pod's name, status and node. */
const charges: Look = (session, args) => {
  const { world } = session;
  const state = args.text('as');
  const has = (kind: string): boolean => listObjects(world.store, kind).length > 0;
  const hasQuota = has('ResourceQuota');
  const hasService = has('Service');
  const rows = (select(session, 'Pod', args.words.splice(0)) as Pod[]).map((pod) => {
    const request = cpu(podRequests(pod.spec).cpu);
    const phase = pod.status?.phase ?? NOTHING;
    const cached = schedulerMemory(world)?.cached.get(uidOf(pod));
    const seen = world.processes.get(CONTROLLER_MANAGER)?.informers.get('Pod')?.cache.objects.get(keyOf(pod));
    const isReplica = seen && controllerOf(seen)?.kind === 'ReplicaSet' && isActive(seen as Pod);
    return [
      ...(state ? [state, phase] : [pod.metadata.name, podStatus(pod), phase, pod.spec.nodeName ?? NOTHING]),
      cached ? request + (cached.stage === 'confirmed' ? '' : ', assumed') : NOTHING,
      admitted(world, pod.spec.nodeName).some((each) => uidOf(each) === uidOf(pod)) ? request : NOTHING,
      ...(hasQuota ? [holdsQuota(pod, world.now) ? request : NOTHING] : []),
      isReplica ? '1 replica' : NOTHING,
      ...(hasService ? listings(world, pod) : []),
    ];
  });
  const header = [
    ...(state ? ['STATE', 'PHASE'] : ['POD', 'STATUS', 'PHASE', 'NODE']),
    ...['SCHEDULER', 'KUBELET', ...(hasQuota ? ['QUOTA'] : []), 'REPLICASET'],
    ...(hasService ? ['ENDPOINTS', 'ENDPOINTSLICE'] : []),
  ];
  return { header, rows };
};

export const presentLooks: Readonly<Record<string, Look>> = { get, count, usage, charges };
