// Starts runs of a controller in JavaScript.
import { InputError } from '../../manifests/input-error.ts';
import { IN_CODE } from '../../model/environment/scenario.ts';
import type { Launcher } from '../../run/run.ts';
import { type HostedOptions, hostedLauncher } from '../controller/launcher.ts';
import type { ControllerCode, Mock } from './define.ts';
import { inProcessHost } from './host.ts';
import { mocksOf, serviceOf } from './mocks.ts';
import { outsideGuest } from './sandbox/guest.ts';

export interface ControllerOptions extends Omit<HostedOptions, 'services'> {
  /** For a scenario whose controller is `IN_CODE`. */
  readonly code?: ControllerCode;
  /** Mocks of outside services, or their files. */
  readonly mocks?: readonly (Mock | string)[];
  /** Real milliseconds that the code may take between two waits. */
  readonly hangAfter?: number;
  /** Ends the processes of a command that are still there. Without it, they end with this process. */
  readonly done?: AbortSignal;
}

export async function controllerLauncher(file: string, options: ControllerOptions): Promise<Launcher> {
  const { code, hangAfter } = options;
  if (file === IN_CODE && !code)
    throw new InputError(
      'the trace was made with a controller given in code: name its file with --controller, or pass it to replay()',
    );
  const mocks = await mocksOf(options.mocks ?? []);
  return hostedLauncher(await inProcessHost(code ?? file, mocks, hangAfter), {
    ...options,
    services: mocks.map(serviceOf),
    onWarning: (message) => outsideGuest(() => options.onWarning?.(message)),
  });
}
