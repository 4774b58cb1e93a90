// Defects of client-go's informers.
import type { Defect } from './defect.ts';

export const replaceLosesDelete: Defect = {
  id: 'replace-loses-delete',
  summary: 'A relist misses the deletion of an object that was queued but not yet cached.',
  explanation:
    'Until 1.27 a relist looked for deleted objects only in the cache. An object whose add still waited in the queue, ' +
    'and which was deleted while the watch was down, got no tombstone and then stayed in the cache for good.',
  breaks: 'no-lost-delete',
  report: 'https://github.com/kubernetes/kubernetes/pull/115620',
  policies: { informer: { tombstoneCandidates: (informer) => informer.cache.objects } },
};
