// A defect of the garbage collector.
import type { Defect } from './defect.ts';

export const gcMisplacesOwner: Defect = {
  id: 'gc-misplaces-owner',
  summary: 'One owner reference across namespaces makes the garbage collector delete the children of a live owner.',
  explanation:
    'Until 1.20 the collector knew an owner by its UID alone, and placed it where it first met that UID. After a ' +
    'restart that can be a reference from another namespace. The owner is not found there, so it counts as gone, and ' +
    'its rightful children are deleted too.',
  breaks: 'live-owner-keeps-children',
  report: 'https://github.com/kubernetes/kubernetes/issues/65200',
  policies: { garbageCollector: { placesOwnersOnce: true } },
};
