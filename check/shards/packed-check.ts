// A loaded check as plain JSON, which a pod can run and `merge` can report on without the input's files. The loader
// has already taken the Secrets' data out.
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import * as z from 'zod';
import { InputError, type Place } from '../../manifests/input-error.ts';
import type { Loaded } from '../../manifests/input.ts';
import type { Path } from '../../model/kinds/validation/errors.ts';
import { idOf } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { traceSchema } from '../../traces/trace-schema.ts';
import { MODEL_VERSION } from '../../traces/trace.ts';

/** A field's line (0 for none), and those of its own fields. */
type Lines = readonly [line: number, fields?: Readonly<Record<string, Lines>>];

export interface PackedCheck extends Pick<Loaded, 'scenario' | 'notices' | 'unmodelled'> {
  /** The release that loaded it. Another's runs may differ. */
  readonly version: string;
  readonly modelVersion: number;
  readonly search: Pick<Loaded['search'], 'runs' | 'time' | 'failFast' | 'strict' | 'namedProperties'> & {
    readonly seed: number;
  };
  readonly written: readonly Readonly<{ object: ApiObject; file: string; lines: Lines }>[];
}

const count = z.int().nonnegative();
const lines: z.ZodType = z.lazy(() => z.tuple([count, z.record(z.string(), lines).optional()]));

export const packedCheckSchema = z.object({
  version: z.string(),
  modelVersion: count,
  scenario: traceSchema.shape.scenario,
  search: z.object({
    seed: z.int(),
    runs: count.optional(),
    time: z.string().optional(),
    failFast: z.boolean().optional(),
    strict: z.boolean().optional(),
    namedProperties: z.array(z.string()).optional(),
  }),
  notices: z.array(
    z.object({
      level: z.enum(['warning', 'note', 'assumption']),
      message: z.string(),
      place: z.object({ file: z.string(), line: count.optional() }).optional(),
    }),
  ),
  unmodelled: z.array(z.object({ object: z.string(), field: z.string().nullable(), affectsBehaviour: z.boolean() })),
  written: z.array(z.object({ object: traceSchema.shape.scenario.shape.objects.element, file: z.string(), lines })),
});

function linesOf(value: unknown, path: Path, placeOf: (path: Path) => Place): Lines {
  const line = placeOf(path).line ?? 0;
  if (typeof value !== 'object' || value === null) return [line];
  const fields = Object.entries(value)
    .map(([key, inner]) => [key, linesOf(inner, [...path, Array.isArray(value) ? Number(key) : key], placeOf)] as const)
    .filter(([, [own, below]]) => own !== line || below);
  return fields.length > 0 ? [line, Object.fromEntries(fields)] : [line];
}

function lineAt([line, fields = {}]: Lines, [first, ...rest]: Path): number {
  const inner = first !== undefined && Object.hasOwn(fields, first) ? fields[first] : undefined;
  return inner ? lineAt(inner, rest) : line;
}

export function packCheck(loaded: Loaded, seed: number, version: string): PackedCheck {
  const { scenario, notices, unmodelled } = loaded;
  const { runs, time, failFast, strict, namedProperties } = loaded.search;
  const written = loaded.written.map(({ object, placeOf }) => ({
    object,
    file: placeOf([]).file,
    lines: linesOf(object, [], placeOf),
  }));
  const search = { seed, runs, time, failFast, strict, namedProperties };
  return { version, modelVersion: MODEL_VERSION, scenario, search, notices, unmodelled, written };
}

export function unpackCheck({ scenario, search, notices, unmodelled, written: packed }: PackedCheck): Loaded {
  const written = packed.map(({ object, file, lines: all }) => ({
    object,
    placeOf(path: Path): Place {
      const line = lineAt(all, path);
      return line > 0 ? { file, line } : { file };
    },
  }));
  const places = new Map(written.toReversed().map(({ object, placeOf }) => [idOf(object), placeOf([])]));
  return { scenario, search, notices, unmodelled, written, places };
}

export function isOfRelease(check: PackedCheck, version: string): boolean {
  return check.version === version && check.modelVersion === MODEL_VERSION;
}

/** Brotli's window is wide enough to see that every trace repeats the scenario. */
export function compress(value: object): Buffer {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 24 };
  return brotliCompressSync(JSON.stringify(value), { params });
}

const LARGEST_TEXT = 500 * 2 ** 20;

/** Gives the value itself, not the schema's copy, whose fields are in another order: a template's hash names pods. */
export function expand(bytes: Buffer, schema: z.ZodType, what: string, file: string): unknown {
  let cause: string;
  try {
    const value: unknown = JSON.parse(brotliDecompressSync(bytes, { maxOutputLength: LARGEST_TEXT }).toString());
    const [issue] = schema.safeParse(value).error?.issues ?? [];
    if (!issue) return value;
    cause = `${z.core.toDotPath(issue.path)}: ${issue.message}`;
  } catch {
    cause = 'it cannot be unpacked';
  }
  throw new InputError(`${what} is damaged: ${cause}`, { file });
}
