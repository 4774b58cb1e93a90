// What runs a scenario: the model alone, or the model with the user's controller, whose code is loaded only then.
import type { ControllerOptions } from '../adapters/controller/launcher.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import { type Launcher, modelLauncher } from '../traces/run.ts';

export async function launcherFor({ controller }: Scenario, options: ControllerOptions = {}): Promise<Launcher> {
  if (controller === undefined) return modelLauncher(undefined, options.properties);
  const { controllerLauncher } = await import('../adapters/controller/launcher.ts');
  return controllerLauncher(controller, options);
}
