// Faults, and their ends.
import type { Action, FaultId } from '../../model/client/actions.ts';
import { splitPointer } from '../../model/objects/json-pointer.ts';
import { nameOfId, type Remark, Weight, type Wording } from './remark.ts';

type Phrase = (subject: string, choice?: string) => string;

const editPhrase: Phrase = (object, choice = '') => {
  const [pointer = '', value] = choice.split(/=(.*)/s);
  const field = splitPointer(pointer).join('.');
  return value === undefined ? `removes ${field} of ${object}` : `sets ${field} of ${object} to ${value}`;
};

/** A fault that maps to nothing is told by the facts that follow it. */
const INJECTED: Readonly<Record<FaultId, Phrase | undefined>> = {
  'watch-break': undefined,
  'request-fails': undefined,
  'reply-lost': undefined,
  'pod-delete': undefined,
  'pod-crash': undefined,
  'node-pressure': undefined,
  'node-loss': undefined,
  'node-shutdown': undefined,
  'node-partition': undefined,
  'node-delete': undefined,
  'zone-loss': (zone) => `${zone.replace('Zone', 'zone')} loses power`,
  'cluster-restart': () => 'all restart from cold, and every pod is lost',
  'leader-pause': () => 'is paused, and stops renewing its Lease',
  restart: () => 'restarts, and builds its memory again from fresh lists',
  'stale-apiserver': (object, what) =>
    `restarts onto an API server that lags, and lists the cluster as it was just before ${object} was ${what}`,
  'force-delete': (pod) => `force-deletes ${pod}, without waiting for its kubelet`,
  rollout: (workload) => `starts a rollout of ${workload} (kubectl rollout restart)`,
  reapply: (object) => `applies the manifest of ${object} again`,
  'resource-edit': editPhrase,
  'child-edit': editPhrase,
  'resource-delete': undefined,
  'child-delete': undefined,
  drain: (node) => `starts to drain ${node}`,
};

function remark(action: Action, phrase: Phrase): Remark {
  const id = action.subject === undefined ? undefined : `${action.kind ?? 'Node'}/${action.subject}`;
  return { text: phrase(id ? nameOfId(id) : '', action.choice), weight: Weight.key, about: id ? [id] : [] };
}

export const faultWording: Wording = {
  fault({ action }, { world }) {
    if (action.verb === 'restart' && world.elections?.has(action.actor))
      return remark(action, () => 'crashes, and leaves its Lease to run out');
    const phrase = INJECTED[action.verb];
    return phrase && remark(action, phrase);
  },
  // The end of any other fault is told by the facts that follow it.
  healed: ({ action }) =>
    action.verb === 'drain' ? remark(action, (node) => `is done with the maintenance of ${node}`) : undefined,
};
