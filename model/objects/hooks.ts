// How long a lifecycle hook takes, where its manifest says so. No hook is ever run.
import type { LifecycleHandler } from './pod.ts';
import { HOUR, MINUTE, SECOND } from './time.ts';

const UNITS: Readonly<Record<string, number>> = { '': SECOND, s: SECOND, m: MINUTE, h: HOUR };
const SLEEP = /^(?:exec\s+)?(?:\S*\/)?sleep\s+(\d+(?:\.\d+)?)([smh]?)$/;
const SHELL = /(^|\/)(ba|a|da|z)?sh$/;
/** Whatever can skip a command, repeat it, or run it in the background. */
const CONTROL_FLOW = /\b(if|while|until|for|case|exit|timeout)\b|\|\||(?<![&>])&(?![&>])|[(`#]/;

function sleepOf(command: string): number | undefined {
  const [, amount, unit = ''] = SLEEP.exec(command.trim()) ?? [];
  return amount === undefined ? undefined : Math.round(Number(amount) * (UNITS[unit] ?? SECOND));
}

/** The sleeps of a plain sequence of commands, added up. */
function scriptLength(script: string): number | undefined {
  if (CONTROL_FLOW.test(script)) return undefined;
  const sleeps = script.split(/&&|[;\n]/).flatMap((command) => sleepOf(command) ?? []);
  return sleeps.length > 0 ? sleeps.reduce((sum, each) => sum + each) : undefined;
}

/** In milliseconds: of a `sleep` action, or of the `sleep N` in a command. Undefined for any other hook. */
export function hookLength(handler: LifecycleHandler | undefined): number | undefined {
  if (handler?.sleep) return handler.sleep.seconds * SECOND;
  const command = handler?.exec?.command;
  if (!command) return undefined;
  const flag = command.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word));
  return flag > 0 && SHELL.test(command[0] ?? '') ? scriptLength(command[flag + 1] ?? '') : sleepOf(command.join(' '));
}
