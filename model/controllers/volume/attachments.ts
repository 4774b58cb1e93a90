// One volume's turn in the attach-detach controller: off the nodes that no longer need it, then onto those that do.
// Upstream: attachdetach/reconciler/reconciler.go, and pkg/volume/csi/csi_attacher.go.
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import type { Reconcile } from '../../client/controller.ts';
import { isGone, rewrite } from '../../client/rewrite.ts';
import { orRetry, Retry, type Sync } from '../../client/sync.ts';
import { isTerminating, uidOf } from '../../objects/meta.ts';
import { isNodeReady, type Node } from '../../objects/node.ts';
import { isTerminal, type Pod } from '../../objects/pod.ts';
import { addIfNew } from '../../objects/sets.ts';
import {
  allowsMultiAttach,
  attachedNameOf,
  CLAIM,
  claimKeyOf,
  driverOf,
  type PersistentVolume,
  VOLUME,
  type VolumeAttachment,
} from '../../objects/storage.ts';
import { TaintKey } from '../../objects/taints.ts';
import { MINUTE } from '../../objects/time.ts';
import { caught } from '../shared/caught.ts';

declare module '../../client/facts.ts' {
  interface FactTypes {
    /** `pods` are the keys of those on `node` that wait for the volume. */
    'multi-attach': { volume: PersistentVolume; node: string; heldBy: string; pods: readonly string[] };
    'force-detach': { volume: string; node: string; why: 'timeout' | 'out-of-service' };
  }
}

/** The node on which the pod needs its volumes. A deleted pod does until its containers are reported stopped. */
export function needsVolumesOn(pod: Pod | undefined): string | undefined {
  if (!pod?.spec.volumes || isTerminal(pod)) return undefined;
  const hasStopped =
    isTerminating(pod) &&
    (pod.status?.containerStatuses ?? []).every(({ state }) => state?.terminated ?? state?.waiting);
  return hasStopped ? undefined : pod.spec.nodeName;
}

export const attachDetachPolicies = {
  needsVolumesOn,
  allowsMultiAttach,
  /** How long a volume that is reported in use stays on a node that is not ready. */
  maxWaitForUnmount: 6 * MINUTE,
  /** Whether a new process takes note of the VolumeAttachments that no Node reports. */
  recoversUnreported: true,
};
export type AttachDetachPolicies = typeof attachDetachPolicies;

/** Replaced whole, never edited. In any state it keeps a single-attach volume from other nodes. */
export type Attachment = Readonly<{
  /** As the Node's status names the volume. */
  name: string;
  /** That of its VolumeAttachment. */
  object: string;
  state: 'uncertain' | 'attached' | 'detaching';
  /** The UID of the VolumeAttachment whose status is awaited. */
  awaited?: string;
  unwantedSince?: number;
}>;

export interface AttachMemory {
  /** The desired state: the node of each pod that needs a claim, by the claim's key and then the pod's. */
  readonly users: Map<string, Map<string, string>>;
  /** The actual state, by volume and then by node. */
  readonly attachments: Map<string, Map<string, Attachment>>;
  /** The volumes that each node has, or has been asked for. */
  readonly volumesOn: Map<string, Set<string>>;
  /** The last that was seen of the Nodes that are deleted. */
  readonly departed: Map<string, Node>;
  /** The refusals that have been recorded, as `volume node`. */
  readonly refused: Set<string>;
}
export type Attacher = Context<AttachMemory>;
type Turn = Readonly<{ sync: Sync<AttachMemory>; volume: string; policies: AttachDetachPolicies }>;

function noteVolumeOn({ volumesOn }: AttachMemory, node: string, volume: string): void {
  volumesOn.set(node, (volumesOn.get(node) ?? new Set<string>()).add(volume));
}

export function remember(memory: AttachMemory, volume: string, node: string, next: Attachment | undefined): void {
  const byNode = memory.attachments.get(volume) ?? new Map<string, Attachment>();
  memory.attachments.set(volume, byNode);
  if (next) byNode.set(node, next);
  else byNode.delete(node);
  if (next) noteVolumeOn(memory, node, volume);
}

export function nameOnNode(context: Attacher, volume: PersistentVolume): string | undefined {
  return attachedNameOf(volume, context.get('CSIDriver', volume.spec.csi?.driver));
}

export const attachmentName = (volume: string, node: string): string => `csi-${volume}-${node}`;

/** Each pod that needs the volume, with its node. */
export function usersOf(context: Attacher, volume: PersistentVolume | undefined): [pod: string, node: string][] {
  const key = volume && claimKeyOf(volume);
  if (key === undefined) return [];
  const claim = context.get(CLAIM, key);
  if (!volume || claim?.status?.phase !== 'Bound' || volume.spec.claimRef?.uid !== uidOf(claim)) return [];
  if (claim.spec.volumeName !== volume.metadata.name || nameOnNode(context, volume) === undefined) return [];
  return [...(context.memory.users.get(key) ?? [])];
}

export const isListed = (node: Node, name: string): boolean =>
  node.status?.volumesAttached?.some((each) => each.name === name) ?? false;
const isInUse = (node: Node | undefined, name: string): boolean => node?.status?.volumesInUse?.includes(name) ?? false;
export const isOutOfService = (node: Node | undefined): boolean =>
  node?.spec?.taints?.some(({ key }) => key === TaintKey.outOfService) ?? false;

function withListing(node: Node, name: string, listed: boolean): Node | undefined {
  if (isListed(node, name) === listed) return undefined;
  const others = node.status?.volumesAttached?.filter((each) => each.name !== name) ?? [];
  const list = listed ? [...others, { name, devicePath: '' }] : others;
  return { ...node, status: { ...node.status, volumesAttached: list.length > 0 ? list : undefined } };
}

function set({ sync, volume }: Turn, node: string, next: Attachment | undefined): void {
  sync.use(({ memory }) => remember(memory, volume, node, next));
}

/** Takes the volume out of the Node's status, so that no kubelet mounts it any more. False while it must stay. */
function* withdraw(turn: Turn, node: string, known: Attachment): Reconcile<boolean> {
  const { sync, volume, policies } = turn;
  const { name, unwantedSince = sync.now() } = known;
  set(turn, node, { ...known, unwantedSince });
  const cached = sync.get('Node', node);
  const left = unwantedSince + policies.maxWaitForUnmount - sync.now();
  const isHealthy = cached !== undefined && isNodeReady(cached);
  const isForced = isOutOfService(cached) || (left <= 0 && !isHealthy);
  const isMounted = isInUse(cached ?? sync.use(({ memory }) => memory.departed.get(node)), name);
  if (isMounted && !isForced) {
    if (!isHealthy && left < Infinity) sync.enqueueAfter(volume, left);
    return false;
  }
  let live = yield* api.get('Node', node);
  const stays = (current: Node): boolean => !isForced && isInUse(current, name);
  if (live.ok)
    live = yield* rewrite(live.value, 'status', (now) => (stays(now) ? undefined : withListing(now, name, false)));
  if (!isGone(live) && stays(orRetry(live))) throw new Retry();
  if (isMounted && isForced)
    sync.record({ type: 'force-detach', volume, node, why: isOutOfService(cached) ? 'out-of-service' : 'timeout' });
  return true;
}

function* detach(turn: Turn, node: string, known: Attachment): Reconcile {
  if (known.state !== 'detaching' && !(yield* withdraw(turn, node, known))) return;
  set(turn, node, { name: known.name, object: known.object, state: 'detaching' });
  const reply = yield { verb: 'delete', kind: 'VolumeAttachment', key: known.object };
  // Upstream polls until the driver has let the object go.
  if (!isGone(reply)) throw new Retry();
  set(turn, node, undefined);
}

const isAttached = (object: VolumeAttachment): boolean => object.status?.attached === true && !isTerminating(object);

/** Returns whether the driver has done it. */
function* request(turn: Turn, volume: PersistentVolume, node: string, known: Attachment): Reconcile<boolean> {
  if (known.awaited !== undefined) {
    const cached = turn.sync.get('VolumeAttachment', known.object);
    return cached !== undefined && uidOf(cached) === known.awaited && isAttached(cached);
  }
  let reply = yield* api.create<VolumeAttachment>({
    apiVersion: 'storage.k8s.io/v1',
    kind: 'VolumeAttachment',
    metadata: { name: known.object },
    spec: { attacher: driverOf(volume) ?? '', nodeName: node, source: { persistentVolumeName: turn.volume } },
  });
  if (!reply.ok && reply.reason === 'AlreadyExists') reply = yield* api.get('VolumeAttachment', known.object);
  const object = orRetry(reply);
  if (isTerminating(object)) throw new Retry();
  set(turn, node, { ...known, awaited: uidOf(object) });
  return isAttached(object);
}

function refuse(context: Attacher, volume: PersistentVolume, node: string, heldBy: string): void {
  const { refused } = context.memory;
  if (!addIfNew(refused, `${volume.metadata.name} ${node}`)) return;
  const pods = usersOf(context, volume).flatMap(([pod, where]) => (where === node ? pod : []));
  context.record({ type: 'multi-attach', volume, node, heldBy, pods });
}

/** The attachment to go on with, now in memory; nothing if the node is unknown or another holds the volume. */
function reserve(context: Attacher, turn: Turn, volume: PersistentVolume, node: string): Attachment | undefined {
  const { memory } = context;
  const byNode = memory.attachments.get(turn.volume);
  const known = byNode?.get(node);
  const name = nameOnNode(context, volume);
  noteVolumeOn(memory, node, turn.volume);
  if (name === undefined || known?.state === 'detaching' || !(known ?? context.get('Node', node))) return undefined;
  const [holder] = byNode?.keys() ?? [];
  if (!known && holder !== undefined && !turn.policies.allowsMultiAttach(volume))
    return void refuse(context, volume, node, holder);
  memory.refused.delete(`${turn.volume} ${node}`);
  const fresh: Attachment = { name, object: attachmentName(turn.volume, node), state: 'uncertain' };
  const next = { ...(known ?? fresh), unwantedSince: undefined };
  remember(memory, turn.volume, node, next);
  return next;
}

function* attach(turn: Turn, volume: PersistentVolume, node: string): Reconcile {
  const known = turn.sync.use((context) => reserve(context, turn, volume, node));
  if (!known || (known.state !== 'attached' && !(yield* request(turn, volume, node, known)))) return;
  set(turn, node, { name: known.name, object: known.object, state: 'attached' });
  const cached = turn.sync.get('Node', node);
  const reply = cached && (yield* rewrite(cached, 'status', (current) => withListing(current, known.name, true)));
  if (reply && !isGone(reply)) orRetry(reply);
}

export function* syncAttachments(name: string, sync: Sync<AttachMemory>, policies: AttachDetachPolicies): Reconcile {
  const turn = { sync, volume: name, policies };
  const { volume, wanted, actual } = sync.use((context) => {
    context.cancelTimer(name);
    const volume = context.get(VOLUME, name);
    const wanted = [...new Set(usersOf(context, volume).map(([, node]) => node))];
    return { volume, wanted, actual: [...(context.memory.attachments.get(name) ?? [])] };
  });
  // Trouble with one node does not hold up the others.
  const results: unknown[] = [];
  for (const [node, known] of actual)
    if (known.state === 'detaching' || !wanted.includes(node)) results.push(yield* caught(detach(turn, node, known)));
  if (volume) for (const node of wanted) results.push(yield* caught(attach(turn, volume, node)));
  if (results.some((result) => result instanceof Retry)) throw new Retry();
}
