// Why the descheduler picks a pod.
import { DUPLICATES } from '../../model/descheduler/policy.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { nameOf, Weight, type Wording } from './remark.ts';

export const deschedulerWording: Wording = {
  descheduling: ({ pod, plugin }) => ({
    text: `finds that ${nameOf(pod)} on ${pod.spec.nodeName} ${plugin === DUPLICATES ? 'is a duplicate too many' : 'skews a spread constraint'}`,
    weight: Weight.notable,
    about: [idOf(pod)],
  }),
};
