// A run on a real cluster, as the model is compared with it, and its file.
import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { InputError } from '../../manifests/input-error.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import type { State } from './state.ts';

export interface Checkpoint {
  /** The user's line, or `the input`. */
  readonly after: string;
  /** When that began, and when the state was taken, in milliseconds from the start. */
  readonly began: number;
  readonly seen: number;
  /** The pod that a line such as `delete pod web-*` took. */
  readonly picked?: string;
  /** What happened to pods since the checkpoint before. It steers the model's free choices, and is not compared. */
  readonly events: readonly string[];
  /** Absent if the cluster never came to rest. */
  readonly state?: State;
}

export interface Recording {
  readonly kubernetes: string;
  /** Unix milliseconds. */
  readonly start: number;
  readonly checkpoints: readonly Checkpoint[];
}

export function checkpointNames({ operations }: Scenario): string[] {
  return ['the input', ...operations.map(({ line }) => line)];
}

const fileSchema = z.object({
  kubernetes: z.string(),
  start: z.number(),
  checkpoints: z.array(
    z.object({
      after: z.string(),
      began: z.number(),
      seen: z.number(),
      picked: z.string().optional(),
      events: z.string(),
      changes: z.record(z.string(), z.array(z.string())).optional(),
    }),
  ),
});

/** A checkpoint lists only the objects that changed, and with no lines those that went. */
export function formatRecording({ checkpoints, ...head }: Recording): string {
  const written = checkpoints.map(({ state, events, ...rest }, index) => {
    const before = checkpoints[index - 1]?.state ?? {};
    const changes = [...new Set([...Object.keys(before), ...Object.keys(state ?? {})])]
      .sort()
      .filter((id) => String(before[id]) !== String(state?.[id]))
      .map((id) => [id, state?.[id] ?? []]);
    return { ...rest, events: events.join(', '), changes: state && (Object.fromEntries(changes) as State) };
  });
  const text = JSON.stringify({ ...head, checkpoints: written }, undefined, 1);
  return `${text.replace(/\[\n +("(?:[^"\\]|\\.)*")\n +\]/g, '[$1]')}\n`;
}

export function readRecording(file: string): Recording {
  let parsed: z.infer<typeof fileSchema>;
  try {
    parsed = fileSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (error) {
    const cause = error instanceof z.ZodError ? 'it has another shape' : (error as Error).message;
    throw new InputError(`not a readable recording: ${cause}`, { file });
  }
  let state: State = {};
  const checkpoints = parsed.checkpoints.map(({ events, changes, ...rest }) => {
    state = Object.fromEntries(Object.entries({ ...state, ...changes }).filter(([, lines]) => lines.length > 0));
    return { ...rest, events: events ? events.split(', ') : [], state: changes && state };
  });
  return { ...parsed, checkpoints };
}
