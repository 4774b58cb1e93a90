// The text of a script. traces/scripts/README.md describes it.
import { InputError } from '../../../manifests/input-error.ts';

export interface Command {
  /** The comments and blank lines above it. */
  readonly lead: readonly string[];
  readonly line: string;
  readonly lineNumber: number;
  /** The name by which a page of the docs asks for its table. */
  readonly label: string | undefined;
  readonly output: readonly string[];
}

export interface Script {
  readonly file: string;
  /** All that stands before the first command, as written. */
  readonly head: string;
  readonly manifests: string;
  /** What commands can name with `-f`. */
  readonly files: ReadonlyMap<string, string>;
  readonly commands: readonly Command[];
}

const COMMAND = /^\$ (.*?)(?: +# ([\w-]+))? *$/;
const FILE_HEADING = /^-- (\S+) --$/m;

export function parseScript(text: string, file: string): Script {
  const lines = text.trimEnd().split(/\r?\n/);
  const first = lines.findIndex((line) => COMMAND.test(line));
  if (first < 0) throw new InputError('a script needs a command: a line that begins with "$ "', { file });
  const head = lines.slice(0, first).join('\n');
  const [manifests = '', ...sections] = head.split(FILE_HEADING);
  const files = new Map<string, string>();
  for (let index = 0; index < sections.length; index += 2) files.set(sections[index] ?? '', sections[index + 1] ?? '');

  const commands: Command[] = [];
  let lead: string[] = [];
  let output: string[] = [];
  lines.slice(first).forEach((written, index) => {
    const lineNumber = first + index + 1;
    const [, line, label] = COMMAND.exec(written) ?? [];
    if (line !== undefined) {
      commands.push({ lead, line, lineNumber, label, output: (output = []) });
      lead = [];
    } else if (written === '' || written.startsWith('#')) lead.push(written);
    else if (lead.length === 0) output.push(written);
    else throw new InputError('output belongs right under its command', { file, line: lineNumber });
  });
  if (lead.length > 0)
    throw new InputError('a comment belongs above the command that it explains', { file, line: lines.length });
  return { file, head, manifests, files, commands };
}

export function formatScript({ head, commands }: Script): string {
  const body = commands.flatMap(({ lead, line, label, output }) => [
    ...lead,
    label ? `$ ${line}  # ${label}` : `$ ${line}`,
    ...output,
  ]);
  return `${[head, ...body].join('\n')}\n`;
}
