// catalogue/scenarios/kivi/ holds each case at three nodes, to read and to run. `npm run update` writes it.
import { existsSync, readFileSync } from 'node:fs';
import { filesOf, kiviCases } from './cases.ts';

export function kiviFiles(root: string): { path: string; written: string; current: string }[] {
  return kiviCases.flatMap((kiviCase) =>
    Object.entries(filesOf(kiviCase, 3)).map(([name, current]) => {
      const path = `${root}/catalogue/scenarios/kivi/${kiviCase.id}/${name}`;
      return { path, written: existsSync(path) ? readFileSync(path, 'utf8') : '', current };
    }),
  );
}
