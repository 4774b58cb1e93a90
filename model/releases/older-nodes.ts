// How kubelets and the controllers that look after nodes differed before 1.34.
import type { PolicyChanges } from '../environment/policies.ts';
import type { Settings } from '../objects/settings.ts';

export const nodes125 = {
  kubelet: { endsDeletedPods: false, setsDisruptionTarget: false },
  taintEviction: { setsDisruptionTarget: false },
  podGc: { marksFailed: false, collectsOutOfService: false },
} satisfies PolicyChanges;

export const nodes120: PolicyChanges = { ...nodes125, kubelet: { ...nodes125.kubelet, checksTaints: false } };

/** Until 1.32. */
export const olderNodeSettings: Settings = { 'node-monitor-grace-period': '40s' };
