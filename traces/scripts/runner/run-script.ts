// Runs a script, and gives it back with the output that today's model produces.
import { InputError, type Place } from '../../../manifests/input-error.ts';
import { Arguments, LineError, splitWords } from '../../../manifests/lines/words.ts';
import { Terminal } from '../../../report/terminal.ts';
import type { Command, Script } from './format.ts';
import type { Look, Table } from './look.ts';
import { pastLooks } from './past.ts';
import { presentLooks } from './present.ts';
import { Session } from './session.ts';

export interface Performance {
  readonly script: Script;
  /** By label. Commands that share one add their rows to one table. */
  readonly tables: ReadonlyMap<string, Table>;
}

const LOOKS: ReadonlyMap<string, Look> = new Map(Object.entries({ ...presentLooks, ...pastLooks }));
const terminal = new Terminal({ color: false, columns: undefined });

function lookAt(session: Session, look: Look, line: string): Table {
  const [verb = '', ...words] = splitWords(line);
  const args = new Arguments(words);
  const { header, rows } = look(session, args);
  args.finish(verb);
  const shorten = (cells: readonly string[]): string[] => cells.map((cell) => session.nicknames.shorten(cell));
  return { header: shorten(header), rows: rows.map(shorten) };
}

/** Only a line that expects a refusal may meet one, so that an update never records a slip of the pen. */
function refusalOf(session: Session, line: string, place: Place): string {
  try {
    session.do(line, place);
  } catch (error) {
    if (error instanceof InputError) return error.message.replace(/^.*?cannot do ".*?[^\\]": /, '');
    throw error;
  }
  throw new LineError('the line was not refused');
}

function act(session: Session, verb: string, line: string, place: Place): string[] {
  const rest = line.slice(verb.length + 1);
  if (verb === 'release') return session.release(rest);
  if (verb === 'refused') return [refusalOf(session, rest, place)];
  if (verb !== 'hold') return session.do(line, place);
  session.hold(rest);
  return [];
}

export function runScript(script: Script): Performance {
  const session = new Session(script);
  const tables = new Map<string, Table>();
  let started = false;
  let looked = false;

  const outputOf = ({ line, label }: Command, place: Place): string[] => {
    const [verb = ''] = line.split(' ');
    // A script can hold something back from the very start.
    const opening = started || verb === 'hold' ? [] : session.run();
    started ||= verb !== 'hold';
    const look = LOOKS.get(verb);
    if (!look && looked) session.log = [];
    looked = look !== undefined;
    if (!look) return [...opening, ...act(session, verb, line, place)].map((text) => session.nicknames.shorten(text));
    const { header, rows } = lookAt(session, look, line);
    if (label) tables.set(label, { header, rows: [...(tables.get(label)?.rows ?? []), ...rows] });
    return [...opening, ...(rows.length > 0 ? terminal.table(header, rows) : ['(none)'])];
  };

  const commands = script.commands.map((command) => {
    const place = { file: script.file, line: command.lineNumber };
    try {
      return { ...command, output: outputOf(command, place) };
    } catch (error) {
      throw error instanceof LineError ? new InputError(error.message, place) : error;
    }
  });
  return { script: { ...script, commands }, tables };
}
