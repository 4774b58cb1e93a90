// Every defect that `--bug` can switch on. Each has a small scenario in properties/scenarios/bugs/.
import type { Defect } from './defect.ts';
import { rolloverCountsStalePods, scaleStallsRollout } from './deployment.ts';
import { endpointsTrustStaleCache } from './endpoints.ts';
import { replaceLosesDelete } from './informer.ts';
import { podGcDeletesByName } from './pod-garbage-collector.ts';
import { schedulerDefects } from './scheduler.ts';

export const defects: readonly Defect[] = [
  ...schedulerDefects,
  replaceLosesDelete,
  rolloverCountsStalePods,
  scaleStallsRollout,
  endpointsTrustStaleCache,
  podGcDeletesByName,
];
