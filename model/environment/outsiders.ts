import type { PodTemplate } from '../objects/pod.ts';

/** Whether the pod waits for something outside the model: another scheduler, or whoever lifts its scheduling gates. */
export function waitsForOutsider({ spec }: PodTemplate): boolean {
  const isForeign = !spec.nodeName && (spec.schedulerName || 'default-scheduler') !== 'default-scheduler';
  return isForeign || Boolean(spec.schedulingGates?.length);
}
