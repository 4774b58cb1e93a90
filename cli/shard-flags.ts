// The flags for a check on many machines.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { MOST_SHARDS } from '../check/shards/deal.ts';
import { nonEmpty, wholeNumber } from './flag-values.ts';

export interface ShardFlags {
  /** With no index, the pod's own applies. */
  readonly shard?: Readonly<{ index?: number; count: number }>;
  readonly packed?: string;
  readonly deferVerdict?: boolean;
}

function shard(text: string): NonNullable<ShardFlags['shard']> {
  const [, first, total] = /^(?:(?:(\d+)|auto)\/)?(\d+)$/.exec(text) ?? [];
  const index = first === undefined ? undefined : Number(first);
  const count = Number(total);
  if ((index ?? 1) >= 1 && (index ?? 1) <= count && count <= MOST_SHARDS) return { index, count };
  throw new InvalidArgumentError(`Expected I/N with I from 1 to N, or auto/N. N is at most ${MOST_SHARDS}.`);
}

function matching(pattern: RegExp, expected: string): (text: string) => string {
  return (text) => {
    if (pattern.test(text)) return text;
    throw new InvalidArgumentError(`Expected ${expected}.`);
  };
}

export function addShardFlags(command: Command): Command {
  return command
    .optionsGroup('On many machines:')
    .option('--shard <i/n>', 'do one part of the runs, for merge; auto/N reads JOB_COMPLETION_INDEX', shard)
    .option('--defer-verdict', "exit with 0 once the shard's result is printed, whatever it found")
    .option('--packed <folder>', 'take the input and the options from the ConfigMaps that "job" prints', nonEmpty);
}

// A pod's host name is the Job's name and its index, in 63 characters.
const jobName = matching(/^[a-z0-9]([-a-z0-9]{0,55}[a-z0-9])?$/, "at most 57 lower-case letters, digits and inner '-'");
const image = matching(/^\w[\w.:/@-]*$/, 'an image, such as registry.example.com/kubeweave:1');
const memory = matching(/^[1-9]\d*(\.\d+)?[MGT]i?$/, 'an amount such as 512Mi or 2Gi');

export function addJobFlags(command: Command): Command {
  return command
    .optionsGroup('The Job:')
    .requiredOption('--shards <count>', 'how many parts, each a pod', wholeNumber(1, MOST_SHARDS))
    .requiredOption('--image <image>', "built from this release's Dockerfile", image)
    .option('--name <name>', "the Job's name (default: from the check's content)", jobName)
    .option('--parallelism <count>', 'the most pods at a time (default: all)', wholeNumber(1, MOST_SHARDS))
    .option('--memory <amount>', 'for each pod (default: 1Gi for each of --workers, here 1 by default)', memory)
    .optionsGroup('Output:')
    .addOption(
      new Option('--format <format>', 'what goes to standard output').choices(['yaml', 'json']).default('yaml'),
    );
}
