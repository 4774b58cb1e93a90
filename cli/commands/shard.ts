// `check --shard`: one machine's part of a check, whose result goes to standard output for `merge`.
import { formatShard, type Shard } from '../../check/shards/deal.ts';
import { readPacked } from '../../check/shards/job.ts';
import { resultLines } from '../../check/shards/lines.ts';
import { runShard } from '../../check/shards/run.ts';
import { writeSpare } from '../../check/trace-files.ts';
import { plural } from '../../invariants/wording.ts';
import { InputError } from '../../manifests/input-error.ts';
import type { Loaded } from '../../manifests/input.ts';
import { checkJson } from '../../report/check-json.ts';
import { jsonText } from '../../report/terminal.ts';
import { briefly, type ReportFlags, savedFailures, VERDICT_EXITS } from '../deliver.ts';
import { type ScenarioFlags, scenarioOptions } from '../flags.ts';
import { loadInput } from '../input.ts';
import { Exit, type Io, type Output, print, warn } from '../io.ts';
import { packageVersion } from '../package.ts';
import type { ShardFlags } from '../shard-flags.ts';
import { watchCheck } from '../watch-check.ts';

type Flags = ScenarioFlags & ReportFlags & ShardFlags;

const INDEX_VARIABLE = 'JOB_COMPLETION_INDEX';

function shardOf({ shard }: Flags, io: Io): Shard {
  if (!shard) throw new InputError('--packed and --defer-verdict need --shard');
  const text = process.env[INDEX_VARIABLE] || undefined;
  const ofPod = text !== undefined && /^\d+$/.test(text) ? Number(text) + 1 : NaN;
  if (shard.index !== undefined) {
    if (text !== undefined && ofPod !== shard.index)
      warn(io, `${INDEX_VARIABLE} is ${text}, but --shard names shard ${shard.index}; auto/${shard.count} follows it`);
    return { index: shard.index, count: shard.count };
  }
  if (ofPod <= shard.count) return { index: ofPod, count: shard.count };
  const cause =
    text === undefined
      ? `${INDEX_VARIABLE} is not set: outside an Indexed Job, name the shard, as in 1/${shard.count}`
      : `${INDEX_VARIABLE} is "${text}", but ${plural(shard.count, 'shard')} take 0 to ${shard.count - 1}`;
  throw new InputError(cause, { file: '--shard' });
}

function load(inputs: readonly string[], flags: Flags): Loaded {
  if (flags.packed === undefined) return loadInput(inputs, flags);
  const { workers, out, ...others } = scenarioOptions(flags);
  if (inputs.length + Object.keys(others).length > 0)
    throw new InputError('holds the input and the options: only --workers and --out can join it', { file: '--packed' });
  const loaded = readPacked(flags.packed, packageVersion());
  return { ...loaded, search: { ...loaded.search, workers, out } };
}

/** One write each, so that nothing from the other stream lands inside a line. */
function writeLines(output: Output, lines: readonly string[]): void {
  for (const line of lines) output.write(`${line}\n`);
}

function rescue(lines: readonly string[], { index }: Shard, io: Io): void {
  const path = writeSpare(`shard-${index}.log`, `${lines.join('\n')}\n`);
  warn(
    io,
    `the shard's result did not reach standard output whole. ${path ? `It is saved as ${path}` : 'Here it is:'}`,
  );
  if (!path) writeLines(io.stderr, lines);
}

export async function checkShard(inputs: readonly string[], flags: Flags, io: Io): Promise<Exit> {
  const shard = shardOf(flags, io);
  if (flags.report) throw new InputError('a shard has no report; give --report to merge');
  if (flags.format !== 'text' && flags.format !== 'json')
    throw new InputError(`a shard prints text or json; give --format ${flags.format} to merge`);
  const loaded = load(inputs, flags);
  const { onProgress, onWarning, say, clear } = watchCheck(io);
  const signal = io.catchInterrupt();
  const { own, result } = await runShard(loaded, shard, {
    version: packageVersion(),
    signal,
    onProgress,
    onWarning,
    onInterim(soFar) {
      say(
        `Found ${plural(soFar.traces.length, 'failure')} so far. In case this shard is killed, merge can read these:`,
      );
      writeLines(io.stderr, resultLines(soFar));
    },
  }).finally(clear);

  const lines = resultLines(result);
  // The traces that count are those of `merge`, so a shard saves none unasked.
  const { out } = loaded.search;
  const failures = out ? savedFailures(own, out, io) : own.traces.map((trace) => ({ trace, path: undefined }));
  if (flags.format === 'json') {
    io.stdout.write(jsonText({ ...checkJson({ loaded, result: own, failures }), shard: { ...shard, result: lines } }));
  } else {
    writeLines(io.stdout, lines);
    const effort = `${plural(own.runs, 'run')} (${plural(own.steps, 'step')}, seed ${own.seed})`;
    const ending = `${own.interrupted ? 'was interrupted after' : 'did'} ${effort}`;
    print(io.stdout, () => [
      ...briefly(failures),
      `Shard ${formatShard(shard)} ${ending}. \`kubeweave merge\` gives the verdict, from the output of all shards.`,
    ]);
  }
  const isLost = (await io.stdout.failure?.()) !== undefined;
  if (isLost) rescue(lines, shard, io);
  // A pod that is told to stop may be losing its log, and must not count as done.
  if (flags.deferVerdict) return isLost || signal.aborted ? Exit.undecided : Exit.ok;
  return VERDICT_EXITS[own.verdict] || (isLost ? Exit.undecided : Exit.ok);
}
