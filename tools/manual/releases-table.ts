// The table of docs/fidelity.md.
import { changes } from '../../model/releases/changes.ts';
import type { Table } from '../../traces/scripts/runner/look.ts';

export function releasesTable(): Table {
  return {
    header: ['from', 'what holds'],
    rows: changes
      .toReversed()
      .map(({ release, until, summary }) => [until ? `${release}, until ${until}` : release, summary]),
  };
}
