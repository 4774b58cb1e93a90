// Faults, and their ends.
import type { Action } from '../../model/client/actions.ts';
import { nameOfId, type Remark, Weight, type Wording } from './remark.ts';

type Phrase = (subject: string, action: Action) => string;

/** By fault id. One that maps to nothing is told by the facts that follow it. */
const INJECTED: Readonly<Record<string, Phrase | undefined>> = {
  'watch-break': undefined,
  'request-fails': undefined,
  'reply-lost': undefined,
  'pod-delete': undefined,
  restart: () => 'restarts, and builds its memory again from fresh lists',
  'force-delete': (pod) => `force-deletes ${pod}`,
  rollout: (workload) => `starts a rollout of ${workload} (kubectl rollout restart)`,
  reapply: (object) => `applies the manifest of ${object} again`,
  drain: (node) => `starts to drain ${node}`,
};

const HEALED: Readonly<Record<string, Phrase | undefined>> = {
  drain: (node) => `is done with the maintenance of ${node}`,
};

function remark(action: Action, phrase: Phrase): Remark {
  const id = action.subject === undefined ? undefined : `${action.kind ?? 'Node'}/${action.subject}`;
  return { text: phrase(id ? nameOfId(id) : '', action), weight: Weight.key, about: id ? [id] : [] };
}

export const faultWording: Wording = {
  fault({ action }) {
    const phrase =
      action.verb in INJECTED
        ? INJECTED[action.verb]
        : (subject: string) => `meets the fault ${action.verb} ${subject}`.trim();
    return phrase && remark(action, phrase);
  },
  healed: ({ action }) => ({
    ...remark(action, HEALED[action.verb] ?? ((subject) => `recovers from ${action.verb} ${subject}`.trim())),
    actor: action.actor,
  }),
};
