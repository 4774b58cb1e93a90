import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { launcherFor } from '../../check/launcher.ts';
import { InputError } from '../../manifests/input-error.ts';
import { textOf } from '../../manifests/reading/files.ts';
import { AS_COMMAND, IN_CODE } from '../../model/environment/scenario.ts';
import { storyJson } from '../../report/story-json.ts';
import { tellStory } from '../../report/story.ts';
import { jsonText, shellQuote } from '../../report/terminal.ts';
import { storyText } from '../../report/text.ts';
import { parseTrace } from '../../traces/read-trace.ts';
import type { Trace } from '../../traces/trace.ts';
import type { REPLAY_FORMATS } from '../flags.ts';
import { Exit, type Io, print, reasonOf, warn } from '../io.ts';
import { packagePath } from '../package.ts';
import type { RealFlags } from '../replay-real.ts';

export interface ReplayFlags extends Omit<RealFlags, 'format'> {
  readonly format: (typeof REPLAY_FORMATS)[number];
  readonly real?: boolean;
  readonly verbose?: boolean;
  readonly controller?: string;
  readonly command?: string;
  readonly mock?: string;
}

const EXITS = { reproduced: Exit.violation, passes: Exit.ok, diverged: Exit.undecided, undecided: Exit.undecided };

async function read(path: string): Promise<string> {
  try {
    return textOf(path === '-' ? await buffer(process.stdin) : readFileSync(path));
  } catch (error) {
    const isFolder = (error as NodeJS.ErrnoException).code === 'EISDIR';
    throw new InputError(isFolder ? 'this is a folder; name one trace in it' : reasonOf(error), { file: path });
  }
}

/** A trace may come from anyone, so the file that it names is never run on its word. */
function withController(trace: Trace, { controller, command, mock }: ReplayFlags, path: string): Trace {
  const named = trace.scenario.controller;
  if ((controller ?? command) !== undefined && mock === undefined && trace.scenario.mock !== undefined)
    throw new InputError(
      'the trace needs mocks, and replay runs only code that you name. Name their file with --mock',
      { file: path },
    );
  if (command !== undefined)
    return { ...trace, scenario: { ...trace.scenario, controller: AS_COMMAND, command, mock } };
  if (controller !== undefined) return { ...trace, scenario: { ...trace.scenario, controller, command, mock } };
  if (named === undefined) return trace;
  const flag =
    named === AS_COMMAND
      ? `--command ${shellQuote(trace.scenario.command ?? '')}`
      : `--controller ${shellQuote(named)}`;
  const advice = named === IN_CODE ? 'its file with --controller' : `it, if you trust it: ${flag}`;
  throw new InputError(`the trace needs a controller, and replay runs only code that you name. Name ${advice}`, {
    file: path === '-' ? 'standard input' : path,
  });
}

export async function replay(path: string, flags: ReplayFlags, io: Io): Promise<Exit> {
  const { format, verbose = false, controller, real, bin, maxWait, unforced } = flags;
  if (!real && (bin ?? maxWait ?? unforced)) throw new InputError('--bin, --max-wait and --unforced need --real');
  const saved = parseTrace(await read(path), path === '-' ? 'standard input' : path);
  if (real && (controller ?? flags.command ?? saved.scenario.controller))
    throw new InputError('--real cannot run a controller of your own');
  const trace = withController(saved, flags, path);
  if (real && trace.scenario.descheduler) throw new InputError('--real has no descheduler to run');
  if (real) {
    if (format !== 'text' && format !== 'json') throw new InputError(`--real prints text or json, not ${format}`);
    return (await import('../replay-real.ts')).replayReal(trace, { ...flags, format }, io);
  }
  const launcher = await launcherFor(trace.scenario, { onWarning: (message) => warn(io, message) });
  if (format === 'html') {
    const { story, html } = await (
      await import('../../report/html/index.ts')
    ).tracePage(trace, packagePath, { launcher });
    io.stdout.write(html);
    return EXITS[story.verdict];
  }
  const story = await tellStory(trace, { launcher });
  if (format === 'json') io.stdout.write(jsonText(storyJson(story)));
  else if (format === 'markdown')
    io.stdout.write((await import('../../report/markdown/story.ts')).replayMarkdown(story, verbose));
  else print(io.stdout, (terminal) => storyText(terminal, story, { verbose }));
  return EXITS[story.verdict];
}
