// `replay --real`.
import { plural } from '../invariants/wording.ts';
import { type RealReplay, replayOnReal } from '../conformance/forcing/replay-real.ts';
import { parseDuration } from '../model/objects/time.ts';
import { jsonText, type Terminal } from '../report/terminal.ts';
import type { Trace } from '../traces/trace.ts';
import type { Format } from './flags.ts';
import { Exit, type Io, print } from './io.ts';

export interface RealFlags {
  readonly format: Format;
  readonly bin?: string;
  readonly maxWait?: string;
  readonly unforced?: boolean;
}

const EXITS = { reproduced: Exit.violation, 'not-reproduced': Exit.ok, 'cannot-be-forced': Exit.undecided };

function describeForcing({ events, lost, writes, failed, restarts }: NonNullable<RealReplay['forced']>): string {
  const parts = [
    events > 0 && `${plural(events, 'watch event')} released in order`,
    lost > 0 && `${plural(lost, 'watch event')} lost`,
    writes > 0 && `${plural(writes, 'write')} released in order`,
    failed > 0 && `${plural(failed, 'request')} failed`,
    restarts > 0 && plural(restarts, 'restart'),
  ];
  return parts.filter(Boolean).join(', ') || 'no order of events or requests';
}

function realReplayText(terminal: Terminal, result: RealReplay): string[] {
  const { style } = terminal;
  const { violation, obstacle, property, forced, notWaitedFor } = result;
  const where = `on real Kubernetes ${result.kubernetes}`;
  const row = (label: string, text: string): string[] => terminal.hanging(`  ${style.dim(label.padEnd(16))}`, text);
  const [mark, headline] = violation
    ? [style.red('✗ '), `Reproduced ${where}: ${property}. ${violation.message}`]
    : obstacle
      ? [style.yellow('? '), `Cannot be forced ${where}, at step ${obstacle.step}: ${obstacle.reason}.`]
      : [style.green('✓ '), `Not reproduced ${where}: ${property} did not fail as in the trace.`];
  return [
    ...terminal.hanging(mark, headline),
    ...result.others.flatMap(({ message }) => row('Also failed', message)),
    ...(forced ? row('Forced', describeForcing(forced)) : []),
    ...(notWaitedFor.length > 0 ? row('Not waited for', notWaitedFor.join('; ')) : []),
    ...result.notes.flatMap((note) => row('Note', note)),
    ...(result.kubelets ? row('Stand-ins', 'the container runtime and kubectl') : []),
    ...(forced ? row('Stand-ins', "the kubelets and kubectl, which follow the model's rules") : []),
  ];
}

export async function replayReal(trace: Trace, { format, bin, maxWait, unforced }: RealFlags, io: Io): Promise<Exit> {
  const onProgress = (message: string): void => print(io.stderr, (terminal) => terminal.hanging('', `${message}...`));
  const result = await replayOnReal(trace, {
    bin,
    maxWait: parseDuration(maxWait ?? ''),
    force: !unforced,
    onProgress,
  });
  if (format === 'json') io.stdout.write(jsonText(result));
  else print(io.stdout, (terminal) => realReplayText(terminal, result));
  return EXITS[result.verdict];
}
