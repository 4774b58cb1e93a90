import { readFileSync } from 'node:fs';
import { Exit, type Io } from '../io.ts';
import { packagePath } from '../package.ts';

export function schema(_flags: unknown, _command: unknown, io: Io): Exit {
  io.stdout.write(readFileSync(packagePath('scenario.schema.json'), 'utf8'));
  return Exit.ok;
}
