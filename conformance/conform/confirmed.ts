// Which controllers real binaries have confirmed: those that write a compared object in a run of the model that agrees
// with a recording of the default release.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadScenario } from '../../manifests/load.ts';
import { controllers } from '../../model/controllers/index.ts';
import { DEFAULT_RELEASE } from '../../model/releases/index.ts';
import { type Conformance, conformToRecording } from './conform.ts';
import { readRecording } from './recording.ts';

type Results = ReadonlyMap<string, Conformance>;

/** By controller, the scenario in which it writes most. */
export function confirmations(results: Results): Record<string, string> {
  const entries = controllers.flatMap(({ name }) => {
    const counts = [...results]
      .filter(([, { verdict, recording }]) => verdict === 'same' && recording.kubernetes === DEFAULT_RELEASE)
      .map(([scenario, { comparisons }]) => ({
        scenario,
        writes: comparisons.reduce((sum, { writers }) => sum + (writers?.[name] ?? 0), 0),
      }));
    const [best] = counts.sort((a, b) => b.writes - a.writes || (a.scenario < b.scenario ? -1 : 1));
    return best?.writes ? [[name, best.scenario] as const] : [];
  });
  return Object.fromEntries(entries);
}

/** The text of catalogue/confirmed.ts. */
export async function confirmedModule(folder: string): Promise<string> {
  const results = new Map<string, Conformance>();
  for (const file of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    if (!file.endsWith('.yaml')) continue;
    const name = file.slice(0, -'.yaml'.length);
    const { scenario } = loadScenario([join(folder, file)]);
    results.set(name, await conformToRecording(scenario, readRecording(join(folder, `${name}.json`))));
  }
  const lines = Object.entries(confirmations(results)).map(([name, scenario]) => `  '${name}': '${scenario}',\n`);
  return (
    '// Written by `npm run update`, and held by conformance/conform/conform.test.ts.\n' +
    `export const confirmedBy: Readonly<Record<string, string>> = {\n${lines.join('')}};\n`
  );
}
