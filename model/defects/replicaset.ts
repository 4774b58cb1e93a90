// Defects of the ReplicaSet controller's expectations.
import type { Defect } from './defect.ts';

export const replicaSetDefects: readonly Defect[] = [
  {
    id: 'expectations-never-expire',
    summary: 'What if a ReplicaSet waited without limit to see the pods that it has created?',
    explanation:
      'The five-minute timeout can make a set create its pods twice, so it is tempting to remove. But a pod that is ' +
      'created and deleted inside a watch gap is never seen, and the set would then wait for it for ever.',
    breaks: 'replicas-converge',
    policies: { replicaSet: { expectationsTimeout: Infinity } },
  },
  {
    id: 'recreated-set-inherits-expectations',
    summary: 'A ReplicaSet that is deleted and made again waits for the pods of the old one.',
    explanation:
      'Expectations are kept by name, and until 2019 only a sync that found no set dropped them. When the delete and ' +
      'the add collapse into one queue key, the sync finds the new set and leaves its pods alone. Nothing is queued ' +
      'when the expectations expire, so it has no pods until its next event or the resync.',
    breaks: 'no-lost-wakeup',
    report: 'https://github.com/kubernetes/kubernetes/issues/69376',
    policies: { replicaSet: { forgetsOnDelete: false } },
  },
];
