// The releases that `--kubernetes` takes, as their differences from the stock policies.
import type { PolicyChanges } from '../environment/policies.ts';
import type { Settings } from '../objects/settings.ts';
import { apiServer120, apiServer125 } from './older-api-servers.ts';
import { nodes120, nodes125, olderNodeSettings } from './older-nodes.ts';
import { scheduler120, scheduler125, schedulerSettings120 } from './older-schedulers.ts';
import { workloads120, workloads125 } from './older-workloads.ts';

export interface Release {
  readonly policies: PolicyChanges;
  /** Flags whose default differs. */
  readonly settings: Settings;
}

export const DEFAULT_RELEASE = '1.34';

export const releases: ReadonlyMap<string, Release> = new Map<string, Release>([
  [
    '1.20',
    {
      policies: { apiServer: apiServer120, scheduler: scheduler120, ...workloads120, ...nodes120 },
      settings: { ...schedulerSettings120, ...olderNodeSettings },
    },
  ],
  [
    '1.25',
    {
      policies: { apiServer: apiServer125, scheduler: scheduler125, ...workloads125, ...nodes125 },
      settings: olderNodeSettings,
    },
  ],
  [DEFAULT_RELEASE, { policies: {}, settings: {} }],
]);
