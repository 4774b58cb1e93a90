import { formatShard } from '../../check/shards/deal.ts';
import { gather } from '../../check/shards/gather.ts';
import { ResultReader } from '../../check/shards/lines.ts';
import { merge as mergeShards } from '../../check/shards/merge.ts';
import { DEFAULT_OUT } from '../../check/trace-files.ts';
import { series } from '../../invariants/wording.ts';
import { InputError } from '../../manifests/input-error.ts';
import { filesUnder, inspect, readText, STDIN } from '../../manifests/reading/files.ts';
import { deliver, type ReportFlags } from '../deliver.ts';
import { Exit, type Io, warn } from '../io.ts';
import { packageVersion } from '../package.ts';

export interface MergeFlags extends ReportFlags {
  readonly out?: string;
  readonly controller?: string;
  readonly command?: string;
  readonly mock?: string;
}

const TAIL_HINT = '`kubectl logs` with a selector shows only the last 10 lines of each pod: add --tail=-1';

function read(inputs: readonly string[]): ResultReader {
  const reader = new ResultReader();
  for (const input of inputs) {
    const files = input !== STDIN && inspect(input).isFolder ? filesUnder(input, /./) : [input];
    for (const file of files) {
      const name = file === STDIN ? '<stdin>' : file;
      reader.read(readText(file, name, { bytes: Infinity }), name);
    }
  }
  return reader;
}

export async function merge(inputs: readonly string[], flags: MergeFlags, io: Io): Promise<Exit> {
  const reader = read(inputs);
  if (reader.seen.size === 0)
    throw new InputError(`no shard's result is in ${series(inputs, 3)}; merge reads what \`check --shard\` prints`);
  const gathered = gather(reader);
  if (!gathered) {
    warn(io, `no result is whole; cut short: shard ${series([...reader.seen.values()].map(formatShard), 20)}`);
    warn(io, TAIL_HINT);
    return Exit.undecided;
  }
  const onWarning = (message: string): void => warn(io, message);
  const merged = await mergeShards(gathered, {
    version: packageVersion(),
    controller: flags.controller,
    command: flags.command,
    mock: flags.mock,
    signal: io.catchInterrupt(),
    onWarning,
  });
  if ([...gathered.lacking.values()].includes('cut short')) warn(io, TAIL_HINT);
  return deliver({ ...flags, ...merged, out: flags.out ?? DEFAULT_OUT }, io);
}
