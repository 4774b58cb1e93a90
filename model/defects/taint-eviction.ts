// A defect of the taint eviction controller.
import type { Defect } from './defect.ts';

export const taintEvictionSkipsNamesake: Defect = {
  id: 'taint-eviction-skips-namesake',
  summary: 'Taint eviction never evicts a pod that has the name of one which it evicted before.',
  explanation:
    "A finished eviction was marked as done under the pod's name, and the pod's deletion cleared the mark. If that " +
    'event came before the reply to the delete, the mark was written after it and stayed, and the timer of the next ' +
    'pod of that name was refused as a duplicate. The reports are still open, but since 2025 no such mark is left.',
  breaks: 'untolerated-pods-leave',
  report: 'https://github.com/kubernetes/kubernetes/issues/125332',
  policies: { taintEviction: { marksDone: true } },
};
