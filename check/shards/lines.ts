// A shard's result as lines for a log. Each stands alone, so prefixes, other lines and any order do no harm:
// kubeweave-shard:vFORMAT:INDEX/COUNT:RESULT:PART/PARTS:DATA:CHECKSUM
import { createHash } from 'node:crypto';
import { InputError } from '../../manifests/input-error.ts';
import { formatShard, MOST_SHARDS, type Shard } from './deal.ts';
import { compress } from './packed-check.ts';
import { parseResult, RESULT_FORMAT, type ShardResult } from './result.ts';

/** A line stays under 4 KiB, which a pipe takes in one piece, and far under the 16 KiB at which runtimes split one. */
const BYTES_PER_LINE = 2880;
const LINE = /kubeweave-shard:v(\d+):(?:(\d+)\/(\d+):(?:(\w+):(\d+)\/(\d+):([\w-]+):(\w{8}))?)?/g;

function digest(data: string | Buffer, length: number): string {
  return createHash('sha256').update(data).digest('hex').slice(0, length);
}

export function resultLines(result: ShardResult): string[] {
  const bytes = compress(result);
  const head = `kubeweave-shard:v${RESULT_FORMAT}:${formatShard(result.shard)}:${digest(bytes, 16)}`;
  const parts = Math.ceil(bytes.length / BYTES_PER_LINE);
  return Array.from({ length: parts }, (_, part) => {
    const data = bytes.subarray(part * BYTES_PER_LINE, (part + 1) * BYTES_PER_LINE).toString('base64url');
    const line = `${head}:${part + 1}/${parts}:${data}`;
    return `${line}:${digest(line, 8)}`;
  });
}

interface Pieces {
  readonly shard: Shard;
  readonly file: string;
  readonly parts: number;
  readonly data: Map<number, Buffer>;
}

export class ResultReader {
  /** Shards of which any line was seen, even a damaged one. */
  readonly seen = new Map<string, Shard>();
  private readonly pieces = new Map<string, Pieces>();

  read(text: string, file: string): void {
    for (const [line, format, index, count, id, part, parts, data = '', sum] of text.matchAll(LINE)) {
      if (Number(format) > RESULT_FORMAT) {
        const cause = `a shard's result has format ${format}, and this kubeweave reads up to ${RESULT_FORMAT}`;
        throw new InputError(`${cause}: upgrade kubeweave`, { file });
      }
      const shard = { index: Number(index), count: Number(count) };
      if (!(shard.index >= 1 && shard.index <= shard.count && shard.count <= MOST_SHARDS)) continue;
      this.seen.set(formatShard(shard), shard);
      if (!id || sum !== digest(line.slice(0, line.lastIndexOf(':')), 8)) continue;
      const pieces = this.pieces.get(id) ?? { shard, file, parts: Number(parts), data: new Map() };
      this.pieces.set(id, pieces);
      pieces.data.set(Number(part), Buffer.from(data, 'base64url'));
    }
  }

  /** Those that are whole, by shard. One at a time, since each holds the input. */
  *results(): Generator<Readonly<{ result: ShardResult; file: string }>> {
    const all = [...this.pieces].sort(([idA, a], [idB, b]) => a.shard.index - b.shard.index || (idA < idB ? -1 : 1));
    for (const [, { shard, file, parts, data }] of all) {
      if (data.size < parts) continue;
      const bytes = Buffer.concat([...data].sort(([a], [b]) => a - b).map(([, piece]) => piece));
      yield { result: parseResult(bytes, shard, file), file };
    }
  }
}
