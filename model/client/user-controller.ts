// What the world holds of the user's own controller. Its code runs outside the model: see hosts/.
import type { Cluster } from './cluster.ts';

/** Its name as a process, and as an actor. */
export const USER_CONTROLLER = 'controller';

/** Why its process ended. `drained`: nothing was left for Node's event loop to wait for. */
export type ProcessEnd = Readonly<
  | { how: 'threw'; name: string; message: string; stack: readonly string[] }
  | { how: 'exited'; code: number }
  | { how: 'drained' }
>;

declare module './facts.ts' {
  interface FactTypes {
    /** The user's code began to run: from its start, for its timers, or for the `key` to reconcile. */
    'controller-ran': { occasion: 'start' | 'timers' | 'reconcile'; key?: string };
    /** `inARow` counts the ends since the last fault or edit. `output` is the last that it printed. */
    'controller-ended': { end: ProcessEnd; inARow: number; output: string | undefined };
    /** A reconcile threw what is no API error. Its key is queued again. */
    'reconcile-threw': { end: ProcessEnd };
    /** Recorded only when someone observes the run. */
    'controller-printed': { text: string };
    'connection-refused': { target: string };
    /** It went on asking for the same without a pause, and is answered no more. */
    'controller-spun': { subject: string; times: number };
  }
}

/** The part of its controller's memory that properties read. */
export interface UserControllerState {
  /** How often its slow timers have fired. While this rises, a repeat proves nothing. */
  rounds: number;
  /** It is alive, and has no request, timer or watch that could ever wake it. */
  deaf: boolean;
  /** The keys whose reconcile is unfinished although it has no request or timer left. */
  blocked: readonly string[];
}

export function userControllerState({ workQueues }: Pick<Cluster, 'workQueues'>): UserControllerState | undefined {
  return workQueues.get(USER_CONTROLLER)?.memory as UserControllerState | undefined;
}

/** A second watch of one kind has a process to itself, so that it lags on its own. */
export function isUserController(process: string): boolean {
  return process === USER_CONTROLLER || process.startsWith(`${USER_CONTROLLER}/`);
}
