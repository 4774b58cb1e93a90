// The scenarios for real kubelets, and where their recordings are kept.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadScenario } from '../../manifests/load.ts';
import { generatedKubeletScenario } from './generate.ts';

const FOLDER = join(import.meta.dirname, 'scenarios');

export const writtenNames = readdirSync(FOLDER).flatMap((file) => /^(.*)\.yaml$/.exec(file)?.[1] ?? []);
export const writtenScenario = (name) => loadScenario([join(FOLDER, `${name}.yaml`)]).scenario;
export const recordingFile = (name) => join(FOLDER, `${name}.json`);

export const SEEDS = Array.from({ length: 60 }, (_, index) => index + 1);
export const generatedScenario = (seed) => loadScenario([{ text: generatedKubeletScenario(seed) }]).scenario;
/** A list, in the order of `SEEDS`. */
export const GENERATED_RECORDINGS = join(import.meta.dirname, '../recordings/kubelets.json.br');
