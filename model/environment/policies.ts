// Every component is built from a few named policies. A defect or an older release replaces some.
import { apiServerPolicies } from '../apiserver/server.ts';
import { informerPolicies } from '../client/informer.ts';
import { controllerPolicies } from '../controllers/index.ts';
import { kubeletPolicies } from '../kubelet/kubelet.ts';
import { schedulerPolicies } from '../scheduler/scheduler.ts';
import { electionPolicies } from './election/elector.ts';
import { storageDriverPolicies } from '../controllers/volume/driver.ts';

/** How Kubernetes 1.34 behaves. Other releases and planted bugs replace members. */
export const stockPolicies = {
  apiServer: apiServerPolicies,
  informer: informerPolicies,
  scheduler: schedulerPolicies,
  kubelet: kubeletPolicies,
  storageDriver: storageDriverPolicies,
  election: electionPolicies,
  ...controllerPolicies,
};

export type Policies = Readonly<typeof stockPolicies>;
export type PolicyChanges = { readonly [Component in keyof Policies]?: Partial<Policies[Component]> };

export function withChanges(policies: Policies, changes: PolicyChanges): Policies {
  const entries = Object.entries(policies).map(([name, stock]) => [
    name,
    { ...(stock as object), ...(changes[name as keyof Policies] as object | undefined) },
  ]);
  return Object.fromEntries(entries) as Policies;
}
