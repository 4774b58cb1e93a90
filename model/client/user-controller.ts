// What the world holds of the user's own controller. Its code runs outside the model: see hosts/.
import { countType, readSetting, type Setting, type Settings } from '../objects/settings.ts';
import type { Cluster } from './cluster.ts';

/** Its name as a process, and as an actor. */
export const USER_CONTROLLER = 'controller';

/** The kind of a request that goes to the mock of an outside service. Its key says what is called. */
export const MOCK_CALL = 'Mock';
/** The reason of a failure that is no reply at all. */
export const CONNECTION_RESET = 'ConnectionReset';

export const controllerReplicas: Setting<number> = {
  name: 'controller-replicas',
  summary: 'How many processes of your controller run side by side, as under leader election.',
  default: '1',
  type: { expected: '1, 2 or 3', parse: (text) => (/^[123]$/.test(text) ? countType.parse(text) : undefined) },
};

export function replicaNames(settings: Settings): string[] {
  const length = readSetting(settings, controllerReplicas);
  return Array.from({ length }, (_, index) => (index === 0 ? USER_CONTROLLER : `${USER_CONTROLLER}-${index + 1}`));
}

/** A request as RBAC sees it. */
export type Access = Readonly<{
  verb: string;
  group: string;
  resource: string;
  subresource?: string;
  namespace?: string;
  name?: string;
}>;

/** Why its process ended. `drained`: nothing was left for Node's event loop to wait for. */
export type ProcessEnd = Readonly<
  | { how: 'threw'; name: string; message: string; stack: readonly string[] }
  | { how: 'exited'; code: number }
  | { how: 'drained' }
>;

declare module './facts.ts' {
  interface FactTypes {
    /** The user's code began to run: from its start, for its timers, for the `key` to reconcile, or as the webhook `key`. */
    'controller-ran': { occasion: 'start' | 'timers' | 'reconcile' | 'review'; key?: string };
    /** `inARow` counts the ends since the last fault or edit. `output` is the last that it printed. */
    'controller-ended': { end: ProcessEnd; inARow: number; output: string | undefined };
    /** A reconcile threw what is no API error. Its key is queued again. */
    'reconcile-threw': { end: ProcessEnd };
    /** Recorded only when someone observes the run. */
    'controller-printed': { text: string };
    'controller-asked': { attributes: Access };
    /** Its webhook waits for what cannot come within a step, and is taken to admit. */
    'review-deferred': object;
    /** Such a webhook has since answered that it admits the request as it was. */
    'deferred-review-admitted': object;
    'mock-changed': { name: string };
    'connection-refused': { target: string };
    /** It went on asking for the same without a pause, and is answered no more. */
    'controller-spun': { subject: string; times: number };
  }
}

/** What outlasts its restarts. It is frozen, so that a fork shares it. */
export interface Lasting {
  /** The kinds that it has listed, watched or read. */
  readonly kindsRead: Set<string>;
  /** The ids of what it asked for by name before it had read any of that kind, as it would for its configuration. */
  readonly knownByName: Set<string>;
  /** What it has asked for, as `GROUP RESOURCE VERB`. */
  readonly accesses: Set<string>;
  /** The state of each mock, by its name. */
  readonly mocks: ReadonlyMap<string, unknown>;
}

export const NOTHING_YET: Lasting = Object.freeze({
  kindsRead: new Set<string>(),
  knownByName: new Set<string>(),
  accesses: new Set<string>(),
  mocks: new Map(),
});

/** The part of its controller's memory that properties read. */
export interface UserControllerState {
  /** How often its slow timers have fired. While this rises, a repeat proves nothing. */
  rounds: number;
  /** It is alive, and has no request, timer or watch that could ever wake it. */
  deaf: boolean;
  /** The keys whose reconcile is unfinished although it has no request or timer left. */
  blocked: readonly string[];
  lasting: Lasting;
}

export function userControllerState({ workQueues }: Pick<Cluster, 'workQueues'>): UserControllerState | undefined {
  return workQueues.get(USER_CONTROLLER)?.memory as UserControllerState | undefined;
}

export function lastingOf(cluster: Pick<Cluster, 'workQueues'>): Lasting {
  return userControllerState(cluster)?.lasting ?? NOTHING_YET;
}

/** The replica that a process or an actor belongs to. A second watch of one kind has a process to itself, so that it lags on its own. */
export function replicaOf(process: string): string | undefined {
  return process.startsWith(USER_CONTROLLER) ? /^controller(-\d)?(?=\/|$)/.exec(process)?.[0] : undefined;
}

export function isUserController(process: string): boolean {
  return replicaOf(process) !== undefined;
}
