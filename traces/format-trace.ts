// A trace as the text of its file: one action, object or operation a line, so that a diff shows what changed.
import type { Trace } from './trace.ts';

/** `depth` levels are spread over lines. A list of plain values stays on one. */
function spread(value: unknown, depth: number, indent = ''): string {
  if (depth === 0 || typeof value !== 'object' || value === null) return JSON.stringify(value);
  const inner = `${indent}  `;
  if (Array.isArray(value)) {
    if (value.every((item) => typeof item !== 'object')) return JSON.stringify(value);
    return `[\n${value.map((item) => inner + JSON.stringify(item)).join(',\n')}\n${indent}]`;
  }
  const fields = Object.entries(value)
    .filter(([, field]) => field !== undefined)
    .map(([name, field]) => `${inner}${JSON.stringify(name)}: ${spread(field, depth - 1, inner)}`);
  return fields.length === 0 ? '{}' : `{\n${fields.join(',\n')}\n${indent}}`;
}

export function formatTrace(trace: Trace): string {
  const actions = trace.actions.map(({ actor, verb, kind, subject, choice }) => ({
    actor,
    verb,
    kind,
    subject,
    choice,
  }));
  return `${spread({ ...trace, actions }, 3)}\n`;
}
