// The hand-written scenarios and their recordings.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadScenario } from '../../manifests/load.ts';
import { scaledValue } from '../../model/objects/apps.ts';

const FOLDER = join(import.meta.dirname, '../scenarios');

/** Those in `slow/` wait for long timers. */
export const scenarioNames = (readdirSync(FOLDER, { recursive: true }) as string[])
  .filter((file) => file.endsWith('.yaml'))
  .map((file) => file.replace('.yaml', ''))
  .sort();

export const scenarioFile = (name) => join(FOLDER, `${name}.yaml`);
export const recordingFile = (name) => join(FOLDER, `${name}.json`);
export const scenarioOf = (name) => loadScenario([scenarioFile(name)]).scenario;
export const expectedVerdict = (name) => (name.startsWith('reject-loop') ? 'churn' : 'same');

export const surgeRoundedDown = {
  deployment: { maxSurge: ({ spec }) => scaledValue(spec.strategy.rollingUpdate?.maxSurge, spec.replicas, 'down') },
};
