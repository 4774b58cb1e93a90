// The host for JavaScript: the controller runs in this process, as a guest.
import { InputError } from '../../manifests/input-error.ts';
import type { ProcessEnd } from '../../model/client/user-controller.ts';
import { SECOND } from '../../model/objects/time.ts';
import {
  type Host,
  type HostedProcess,
  LEAST_STEP_COST,
  type Link,
  type Port,
  type RawRequest,
  type Reconciler,
} from '../host.ts';
import type { ControllerCode, Mock } from './define.ts';
import { endOf, framesOf } from './errors.ts';
import { loadErrorIn } from './modules/load-error.ts';
import { type Program, programInFile, programOf } from './programs.ts';
import { Guest } from './sandbox/guest.ts';
import { portsOf, requestFrom } from './sandbox/inbound.ts';
import { openSandbox, runUntilParked, type Stuck } from './sandbox/index.ts';

const HANG_AFTER = 10_000;
/** Each start evaluates every file again, and a program of many files has deep libraries too. */
const FILES_PER_STEP = 100;

class GuestProcess implements HostedProcess {
  reconciler: Reconciler | undefined;
  private readonly program: Program;
  private readonly link: Link;
  private readonly guest: Guest;
  private readonly patience: number;

  constructor(program: Program, link: Link, seed: string, patience: number) {
    this.program = program;
    this.link = link;
    this.guest = new Guest(link, seed, program.locate);
    this.patience = patience;
  }

  get end(): ProcessEnd | undefined {
    const { fate } = this.guest;
    return fate?.how === 'threw' ? endOf(fate.error, this.program) : fate?.how === 'exited' ? fate : undefined;
  }

  get ports(): readonly Port[] {
    return portsOf(this.guest);
  }

  start(): void {
    const { program, link, guest } = this;
    const threw = (error: unknown): void => link.threw(endOf(error, program));
    const started = program.start({ link, threw, adopt: (reconciler) => (this.reconciler = reconciler) });
    Promise.resolve(started).catch((error: unknown) => guest.uncaught(error, started));
  }

  request(port: Port, request: RawRequest, answered: (code: number, text: string) => void): void {
    requestFrom(this.guest, port, request, answered);
  }

  async deliver(delivery: () => void): Promise<void> {
    const { guest } = this;
    const stuck = guest.fate ? undefined : await runUntilParked(guest, delivery, this.patience);
    const refusal = stuck ? this.hangError(stuck) : guest.fate?.how === 'threw' && loadErrorIn(guest.fate.error);
    if (!refusal) return;
    guest.kill();
    throw refusal;
  }

  kill(): void {
    this.guest.kill();
  }

  private hangError(stuck: Stuck): InputError {
    const when = `for ${this.patience / SECOND} s of real time`;
    const frames = 'loop' in stuck ? framesOf(stuck.loop, this.program, true).map((frame) => `\n  at ${frame}`) : [];
    const cause =
      'loop' in stuck
        ? `the controller hangs: it has been in a loop that never waits for a request or a timer ${when}${frames.join('')}`
        : `the controller hangs: it has waited on ${[...new Set(stuck.chores)].join(', ')}, outside the model, ${when}`;
    return new InputError(cause, { file: this.program.name });
  }
}

/** `patience` is the real milliseconds that the code may take between two waits. */
export async function inProcessHost(
  given: string | ControllerCode,
  mocks: readonly Mock[],
  patience = HANG_AFTER,
): Promise<Host> {
  openSandbox();
  const program = await (typeof given === 'string' ? programInFile(given, mocks, patience) : programOf(given));
  return {
    name: program.name,
    cached: program.cached,
    isDeterministic: true,
    stepCost: () => LEAST_STEP_COST + (program.size?.() ?? 0) / FILES_PER_STEP,
    spawn: (link, seed) => new GuestProcess(program, link, seed, patience),
  };
}
