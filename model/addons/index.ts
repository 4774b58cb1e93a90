// Every add-on. A new one adds a line here.
import type { Addon } from './addon.ts';
import { argoRollouts } from './argo-rollouts/controller.ts';
import { keda } from './keda.ts';
import { clusterAutoscaler } from './node-autoscaler/cluster-autoscaler.ts';
import { karpenter } from './node-autoscaler/karpenter.ts';

export const addons: readonly Addon[] = [keda, argoRollouts, karpenter, clusterAutoscaler];
