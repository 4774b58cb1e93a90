// What runs a scenario: the model alone, or the model with the user's controller, whose code is loaded only then.
import type { ControllerOptions } from '../hosts/in-process/launcher.ts';
import { InputError } from '../manifests/input-error.ts';
import { AS_COMMAND, IN_CODE, type Scenario } from '../model/environment/scenario.ts';
import { type Launcher, modelLauncher } from '../run/run.ts';

export async function launcherFor(
  { controller, command, mock, ownWebhooks }: Scenario,
  options: ControllerOptions = {},
): Promise<Launcher> {
  const lacking = ownWebhooks?.find((name) => !options.policies?.apiServer?.webhooks?.has(name));
  if (lacking)
    throw new InputError(`the trace needs your function for webhook ${lacking}: pass it to the library's replay()`);
  if (controller === undefined) return modelLauncher(options.policies, options.properties);
  if (mock === IN_CODE && !options.mocks)
    throw new InputError(
      'the trace was made with mocks given in code: name their file with --mock, or pass them to replay()',
    );
  const mocks = options.mocks ?? (mock === undefined ? [] : [mock]);
  if (controller === AS_COMMAND) {
    if (command === undefined) throw new InputError('the trace needs a command, and only one that you name is run');
    return (await import('../hosts/child-process/launcher.ts')).commandLauncher(command, { ...options, mocks });
  }
  const { controllerLauncher } = await import('../hosts/in-process/launcher.ts');
  return controllerLauncher(controller, { ...options, mocks });
}
