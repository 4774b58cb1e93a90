// The table of docs/releases.md.
import { changes } from '../../model/releases/changes.ts';
import type { Table } from '../../traces/scripts/runner/look.ts';

const code = (text: string): string => `\`${text}\``;

export function releasesTable(): Table {
  return {
    header: ['from', 'what holds', 'feature gate', 'dropped before'],
    rows: changes
      .toReversed()
      .map(({ release, until, summary, gate, fields = [] }) => [
        until ? `${release}, until ${until}` : release,
        summary,
        gate ? code(gate) : '',
        [...new Set(fields.map((field) => code(field.slice(field.lastIndexOf('.') + 1))))].join(', '),
      ]),
  };
}
