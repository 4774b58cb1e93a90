// The tables of docs/controller-coverage.md and docs/not-promised.md.
import { properties } from '../../invariants/index.ts';
import { catalogue } from '../../catalogue/catalogue.ts';
import { coverage } from '../../catalogue/coverage.ts';
import type { Table } from '../../traces/scripts/runner/look.ts';

export function controllersTable(): Table {
  return {
    header: ['controller', 'modelled', 'left out', 'confirmed by'],
    rows: coverage.map(({ name, summary, definition, confirmedBy }) => [
      `\`${name}\``,
      definition ? `yes${definition.offByDefault ? ', off by default' : ''}` : 'no',
      definition ? (definition.omits ?? '') : `All of it. ${summary}`,
      confirmedBy
        ? `[${confirmedBy}](../conformance/scenarios/${confirmedBy}.yaml)`
        : definition
          ? 'not confirmed'
          : '',
    ]),
  };
}

/** Counterexamples to one property stand together, and the first states it. */
export function notPromisedTable(): Table {
  const failures = catalogue.filter(({ holds }) => holds !== undefined);
  const rows = [...new Set(failures.map(({ breaks }) => breaks))].flatMap((id) =>
    failures
      .filter(({ breaks }) => breaks === id)
      .map(({ summary, holds = '', input }, index) => [
        index > 0 ? '' : `${properties.find((property) => property.id === id)?.summary} (\`${id}\`)`,
        summary,
        holds,
        `\`kubeweave check ${input}\``,
      ]),
  );
  return { header: ['not true', 'why', 'what holds', 'command'], rows };
}
