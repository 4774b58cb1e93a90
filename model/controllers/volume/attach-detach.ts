// Attaches volumes to the nodes of the pods that need them, and detaches them once they are unmounted.
// Upstream: pkg/controller/volume/attachdetach. Its polling loops are events here, and the work queue's keys are volumes.
import { type Controller, type Watch, watch } from '../../client/controller.ts';
import { isTerminating, keyOf, uidOf } from '../../objects/meta.ts';
import { isNodeReady, type Node } from '../../objects/node.ts';
import type { Pod } from '../../objects/pod.ts';
import { booleanType, readSetting, type Setting } from '../../objects/settings.ts';
import { CLAIM, claimKeysOf, VOLUME, type VolumeAttachment } from '../../objects/storage.ts';
import { SECOND } from '../../objects/time.ts';
import type { ControllerDefinition } from '../definition.ts';
import {
  type AttachDetachPolicies,
  type Attacher,
  attachmentName,
  type AttachMemory,
  isListed,
  isOutOfService,
  nameOnNode,
  remember,
  syncAttachments,
  usersOf,
} from './attachments.ts';

export const ATTACH_DETACH = 'persistentvolume-attach-detach-controller';

const neverForces: Setting<boolean> = {
  name: 'disable-force-detach-on-timeout',
  summary: 'Whether a volume stays attached to a node that is not ready beyond 6 minutes.',
  default: 'false',
  type: booleanType,
};

/** Queues the volume unless it is where it is wanted, and reported there. */
function consider(context: Attacher, name: string | undefined): void {
  if (!name) return;
  const wanted = new Set(usersOf(context, context.get(VOLUME, name)).map(([, node]) => node));
  const actual = [...(context.memory.attachments.get(name) ?? [])];
  const isSettled =
    wanted.size === actual.length &&
    actual.every(([node, known]) => {
      const cached = context.get('Node', node);
      const isKept = wanted.has(node) && known.state === 'attached' && known.unwantedSince === undefined;
      return isKept && (!cached || isListed(cached, known.name));
    });
  if (!isSettled) context.enqueue(name);
}

function podChanged(
  context: Attacher,
  { needsVolumesOn }: AttachDetachPolicies,
  previous: Pod | undefined,
  next: Pod | undefined,
): void {
  const from = needsVolumesOn(previous);
  const to = needsVolumesOn(next);
  if (from === to && (!from || (previous && next && uidOf(previous) === uidOf(next)))) return;
  const { users } = context.memory;
  const before = previous && from ? claimKeysOf(previous) : [];
  const after = next && to ? claimKeysOf(next) : [];
  if (previous) for (const key of before) users.get(key)?.delete(keyOf(previous));
  if (next && to)
    for (const key of after) users.set(key, (users.get(key) ?? new Map<string, string>()).set(keyOf(next), to));
  for (const key of [...before, ...after]) consider(context, context.get(CLAIM, key)?.spec.volumeName);
}

function nodeChanged(context: Attacher, name: string, previous: Node | undefined, next: Node | undefined): void {
  const { volumesOn, departed } = context.memory;
  const volumes = volumesOn.get(name);
  if (!volumes) return;
  if (previous && !next) departed.set(name, previous);
  const isAlike =
    previous &&
    next &&
    previous.status?.volumesInUse === next.status?.volumesInUse &&
    previous.status?.volumesAttached === next.status?.volumesAttached &&
    isNodeReady(previous) === isNodeReady(next) &&
    isOutOfService(previous) === isOutOfService(next);
  if (!isAlike) for (const volume of volumes) consider(context, volume);
}

function attachmentGone(object: VolumeAttachment, context: Attacher): void {
  const { nodeName, source } = object.spec;
  const volume = source.persistentVolumeName;
  if (volume === undefined) return;
  const known = context.memory.attachments.get(volume)?.get(nodeName);
  if (known?.awaited === uidOf(object)) remember(context.memory, volume, nodeName, { ...known, awaited: undefined });
  consider(context, volume);
}

/** A new process learns the actual state from the Nodes. A VolumeAttachment that they do not bear out is uncertain. */
function recover(context: Attacher, { recoversUnreported }: AttachDetachPolicies): void {
  const volumes = context.list(VOLUME);
  if (volumes.length === 0) return;
  const byName = new Map(volumes.map((volume) => [nameOnNode(context, volume), keyOf(volume)]));
  for (const { metadata, status } of context.list('Node')) {
    for (const { name } of status?.volumesAttached ?? []) {
      const volume = byName.get(name);
      if (!volume) continue;
      const object = attachmentName(volume, metadata.name);
      remember(context.memory, volume, metadata.name, { name, object, state: 'attached' });
    }
  }
  for (const { metadata, spec } of context.list('VolumeAttachment')) {
    const volume = context.get(VOLUME, spec.source.persistentVolumeName);
    const name = volume && nameOnNode(context, volume);
    if (!name) continue;
    const state = context.memory.attachments.get(keyOf(volume))?.get(spec.nodeName)?.state ?? 'uncertain';
    if (state === 'uncertain' && !recoversUnreported) continue;
    remember(context.memory, keyOf(volume), spec.nodeName, { name, object: metadata.name, state });
  }
  for (const name of volumes.map(keyOf)) {
    context.dequeue(name);
    consider(context, name);
  }
}

const watchesFor = (policies: AttachDetachPolicies): Watch<AttachMemory>[] => [
  watch('Pod', {
    add: (pod, context) => podChanged(context, policies, undefined, pod),
    update: (previous, next, context) => podChanged(context, policies, previous, next),
    delete: (pod, context) => podChanged(context, policies, pod, undefined),
  }),
  watch('Node', {
    add: (node, context) => nodeChanged(context, keyOf(node), undefined, node),
    update: (previous, next, context) => nodeChanged(context, keyOf(next), previous, next),
    delete: (node, context) => nodeChanged(context, keyOf(node), node, undefined),
  }),
  watch(CLAIM, {
    add: (claim, context) => consider(context, claim.spec.volumeName),
    update(previous, next, context) {
      consider(context, previous.spec.volumeName);
      if (next.spec.volumeName !== previous.spec.volumeName) consider(context, next.spec.volumeName);
    },
    delete: (claim, context) => consider(context, claim.spec.volumeName),
  }),
  watch(VOLUME, {
    add: (volume, context) => consider(context, keyOf(volume)),
    update: (_previous, volume, context) => consider(context, keyOf(volume)),
    delete: (volume, context) => consider(context, keyOf(volume)),
  }),
  watch('VolumeAttachment', {
    add(object, context) {
      if (object.status?.attached) consider(context, object.spec.source.persistentVolumeName);
    },
    update(previous, next, context) {
      if (uidOf(previous) !== uidOf(next)) attachmentGone(previous, context);
      else if (next.status?.attached && !isTerminating(next)) consider(context, next.spec.source.persistentVolumeName);
    },
    delete: attachmentGone,
  }),
  watch('CSIDriver'),
];

export const attachDetachController: ControllerDefinition<{ attachDetach: AttachDetachPolicies }> = {
  name: ATTACH_DETACH,
  aliases: ['attachdetach'],
  summary: 'Attaches volumes to the nodes of their pods, and detaches them once they are unmounted.',
  omits: 'Disks that a pod names without a claim, and the periodic check that a volume is still attached.',
  settings: [neverForces],
  needs: [VOLUME],
  create({ attachDetach }, { settings }) {
    const policies = readSetting(settings, neverForces)
      ? { ...attachDetach, maxWaitForUnmount: Infinity }
      : attachDetach;
    return {
      name: ATTACH_DETACH,
      retry: { first: SECOND / 2, longest: 122 * SECOND },
      memory: () => ({
        users: new Map(),
        attachments: new Map(),
        volumesOn: new Map(),
        departed: new Map(),
        refused: new Set(),
      }),
      watches: watchesFor(policies),
      start: (context: Attacher) => recover(context, policies),
      sync: (key, sync) => syncAttachments(key, sync, policies),
    } satisfies Controller<AttachMemory>;
  },
};
