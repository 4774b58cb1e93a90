// The catalogue, as the table of docs/known-failures.md.
import { catalogue, type KnownFailure } from '../../catalogue/catalogue.ts';
import type { Table } from '../../traces/scripts/runner/look.ts';

function standing({ status, open, report, fixedIn }: KnownFailure): string {
  if (fixedIn) return `fixed in ${fixedIn}`;
  if (status === 'unpromised') return 'not promised';
  if (status !== 'defect' || open) return 'open';
  return report ? 'fixed' : 'what-if';
}

function link(report: string): string {
  const [, repository, number] = /^https:\/\/github\.com\/[^/]+\/([^/]+)\/(?:issues|pull)\/(\d+)/.exec(report) ?? [];
  return `[${number ? `${repository}#${number}` : 'report'}](${report})`;
}

export function catalogueTable(): Table {
  return {
    header: ['id', 'what goes wrong', 'property', 'upstream', 'report', 'command'],
    rows: catalogue.map((failure) => {
      const { id, summary, breaks, report, status, input } = failure;
      const command = `kubeweave check ${status === 'defect' ? `--bug ${id}` : input}`;
      return [`\`${id}\``, summary, `\`${breaks}\``, standing(failure), report ? link(report) : '', `\`${command}\``];
    }),
  };
}
