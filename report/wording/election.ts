// Leader election.
import { leaseKey } from '../../model/environment/election/lease.ts';
import { type Remark, Weight, type Wording } from './remark.ts';

const remark = (component: string, text: string): Remark => ({
  text,
  weight: Weight.key,
  about: [`Lease/${leaseKey(component)}`],
});

export const electionWording: Wording = {
  'leader-elected': ({ component }) =>
    remark(component, `takes the Lease that has run out, and leads as the ${component} from fresh lists`),
  'leader-woke': ({ component, deposed }) =>
    remark(component, deposed ? 'wakes up with its old caches, unaware that another has its Lease' : 'wakes up'),
  'leader-renewed': ({ component }) => remark(component, `renews its Lease in time, and stays the ${component}`),
  'leader-exited': ({ component }) => remark(component, `could not renew its Lease, so that ${component} exits`),
};
