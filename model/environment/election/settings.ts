// The flags of leader election, which the controller manager and the scheduler share.
import { controllerReplicas } from '../../client/user-controller.ts';
import { booleanType, durationType, readSetting, type Setting, type Settings } from '../../objects/settings.ts';
import type { Scenario } from '../scenario.ts';

export const LEADER_PAUSE = 'leader-pause';

const leaderElect: Setting<boolean> = {
  name: 'leader-elect',
  summary: `Whether the controller manager and the scheduler have standbys, and lead by a Lease. ${LEADER_PAUSE} implies it.`,
  default: 'false',
  type: booleanType,
};

function duration(name: string, value: string, summary: string): Setting<number> {
  const type = {
    expected: 'a duration above 0, such as 15s',
    parse: (text: string) => durationType.parse(text) || undefined,
  };
  return { name: `leader-elect-${name}`, summary, default: value, type };
}

const lease = duration('lease-duration', '15s', 'How long a standby waits for a silent leader.');
const renew = duration('renew-deadline', '10s', 'How long a leader goes on without a renewal before it exits.');
const retry = duration('retry-period', '2s', 'How long a candidate waits after a failed request for the Lease.');

export const electionSettings: readonly Setting<unknown>[] = [controllerReplicas, leaderElect, lease, renew, retry];

export type Durations = Readonly<{ lease: number; renew: number; retry: number }>;

export function durationsOf(settings: Settings): Durations {
  const read = (setting: Setting<number>): number => readSetting(settings, setting);
  return { lease: read(lease), renew: read(renew), retry: read(retry) };
}

export function electsLeaders({ settings = {}, faults = [] }: Partial<Pick<Scenario, 'settings' | 'faults'>>): boolean {
  return leaderElect.name in settings ? readSetting(settings, leaderElect) : faults.includes(LEADER_PAUSE);
}

const JITTER = 1.2;

/** Why the real components would refuse to start, and a flag among the user's that is to blame. */
export function clashOfDurations(settings: Settings): Readonly<{ name: string; cause: string }> | undefined {
  const durations = durationsOf(settings);
  const clash = (
    long: Setting<number>,
    times: string,
    short: Setting<number>,
  ): ReturnType<typeof clashOfDurations> => ({
    name: (long.name in settings ? long : short).name,
    cause: `${long.name} must be longer than ${times}${short.name}`,
  });
  if (durations.lease <= durations.renew) return clash(lease, '', renew);
  return durations.renew <= JITTER * durations.retry ? clash(renew, `${JITTER} times `, retry) : undefined;
}
