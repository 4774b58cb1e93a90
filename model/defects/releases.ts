// The releases that `--kubernetes` takes, as their differences from the stock policies.
import type { PolicyChanges } from '../environment/policies.ts';
import type { Settings } from '../objects/settings.ts';

export interface Release {
  readonly policies: PolicyChanges;
  /** Flags whose default differs. */
  readonly settings: Settings;
}

export const DEFAULT_RELEASE = '1.34';

export const releases: ReadonlyMap<string, Release> = new Map([[DEFAULT_RELEASE, { policies: {}, settings: {} }]]);
