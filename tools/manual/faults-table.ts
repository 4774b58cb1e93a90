// The faults, as the table of docs/manifests.md.
import { faults } from '../../model/environment/faults/index.ts';
import type { Table } from '../../traces/scripts/runner/look.ts';

export function faultsTable(): Table {
  return {
    header: ['fault', 'what happens', 'by default'],
    rows: faults.map(({ id, summary, offByDefault }) => [`\`${id}\``, summary, offByDefault ? 'off' : 'on']),
  };
}
