// Every fault. A new one adds a line here.
import { clusterRestart } from './cluster-restart.ts';
import { replyLost, requestFails, restart, watchBreak } from './control-plane.ts';
import type { Fault } from './fault.ts';
import { leaderPause } from './leader-pause.ts';
import { nodeDelete, nodeLoss, nodePartition, nodePressure, nodeShutdown, podCrash } from './nodes.ts';
import { drain, forceDelete, podDelete, reapply, rollout } from './operations.ts';
import { childDelete, childEdit, resourceDelete, resourceEdit } from './resources.ts';
import { staleApiServer } from './stale-apiserver.ts';
import { zoneLoss } from './zones.ts';

const listed = [
  watchBreak,
  restart,
  requestFails,
  replyLost,
  nodePressure,
  nodeLoss,
  podCrash,
  podDelete,
  nodeDelete,
  rollout,
  drain,
  reapply,
  clusterRestart,
  resourceEdit,
  resourceDelete,
  childDelete,
  childEdit,
  staleApiServer,
  zoneLoss,
  nodePartition,
  forceDelete,
  leaderPause,
  nodeShutdown,
] as const;

declare module '../../client/actions.ts' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface FaultIds extends Record<(typeof listed)[number]['id'], true> {}
}

export const faults: readonly Fault[] = listed;

const byDefault = faults.filter((fault) => !fault.offByDefault);

export const defaultFaults: readonly string[] = byDefault.filter((fault) => !fault.needsController).map(({ id }) => id);
export const defaultFaultsWithController: readonly string[] = byDefault.map(({ id }) => id);
