import { InputError } from '../../manifests/input-error.ts';
import { nearest } from '../../manifests/nearest.ts';
import { jsonText, type Terminal } from '../../report/terminal.ts';
import { assumptions, catalog, type Entry } from '../catalog.ts';
import type { Format } from '../flags.ts';
import { Exit, type Io, print } from '../io.ts';

function entryText(terminal: Terminal, entry: Entry): string[] {
  const { style } = terminal;
  const details = Object.entries({
    'If it fails': entry.remedy,
    Assumes: entry.assumes?.join(', '),
    Takes: entry.takes,
    Default: entry.default,
    Breaks: entry.breaks,
    Report: entry.report,
    'Also named': entry.aliases?.join(', '),
    'Leaves out': entry.modelled === false ? 'All of it: it is not modelled.' : entry.omits,
    'Confirmed by': entry.modelled ? (entry.confirmedBy ?? 'no run on real binaries') : undefined,
    Settings: entry.settings?.join(', '),
    Use: entry.usage,
  });
  return [
    `${style.bold(entry.id)} ${style.dim(`(${entry.type}${entry.offByDefault ? ', off by default' : ''})`)}`,
    ...terminal.hanging('  ', entry.summary),
    ...(entry.explanation ? ['', ...terminal.hanging('  ', entry.explanation)] : []),
    '',
    ...details.flatMap(([label, text]) => (text ? terminal.hanging(style.dim(`  ${label}: `), text) : [])),
  ];
}

export function explain(id: string, { format }: { format: Format }, io: Io): Exit {
  const entries = [...Object.values(catalog).flat(), ...assumptions];
  const entry = entries.find((each) => each.id === id) ?? entries.find(({ aliases }) => aliases?.includes(id));
  if (!entry) {
    const guess = nearest(
      id,
      entries.map((each) => each.id),
    );
    const advice = guess ? `did you mean ${guess}?` : `see \`kubeweave list ${Object.keys(catalog).join('|')}\``;
    throw new InputError(`nothing is named ${JSON.stringify(id)}; ${advice}`);
  }
  if (format === 'json') io.stdout.write(jsonText(entry));
  else print(io.stdout, (terminal) => entryText(terminal, entry));
  return Exit.ok;
}
