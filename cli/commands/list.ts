import { jsonText } from '../../report/terminal.ts';
import { catalog, type Entry } from '../catalog.ts';
import type { Format } from '../flags.ts';
import { Exit, type Io, print } from '../io.ts';
import type { Topic } from '../program.ts';

function aside({ offByDefault, default: value }: Entry): string {
  if (offByDefault) return ' (off by default)';
  return value ? ` (default: ${value})` : '';
}

function standing({ modelled, confirmedBy, omits }: Entry): string {
  if (modelled === undefined) return '';
  if (!modelled) return ' Not modelled.';
  return ` Modelled, ${confirmedBy ? 'and' : 'but not'} confirmed by real binaries.${omits ? ` Leaves out: ${omits}` : ''}`;
}

export function list(topic: Topic, { format }: { format: Format }, io: Io): Exit {
  const entries = catalog[topic];
  const width = Math.max(...entries.map(({ id }) => id.length)) + 2;
  if (format === 'json') io.stdout.write(jsonText(entries));
  else
    print(io.stdout, (terminal) =>
      entries.flatMap((entry) =>
        terminal.hanging(terminal.style.bold(entry.id.padEnd(width)), entry.summary + aside(entry) + standing(entry)),
      ),
    );
  return Exit.ok;
}
