// One run of a big input can take minutes. Pauses inside it let signals and progress in.
import type { Launcher } from './run.ts';

/** Thrown by a pause to abandon the run. */
export class Stopped extends Error {}

export function withPauses(launcher: Launcher, pause: () => Promise<void>): Launcher {
  return (scenario) => {
    const start = launcher(scenario);
    return async (observer) => Object.assign(await start(observer), { pause });
  };
}
