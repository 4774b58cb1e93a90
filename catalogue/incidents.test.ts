// Configuration incidents, reduced from public reports. The verdicts are model-labelled.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { loadScenario } from '../manifests/load.ts';
import { search } from './testing.ts';

const folder = `${import.meta.dirname}/scenarios/incidents`;

describe.each(readdirSync(folder))('%s', (name) => {
  const { property } = JSON.parse(readFileSync(`${folder}/${name}/case.json`, 'utf8'));
  const load = (file) => loadScenario([`${folder}/${name}/${file}`]).scenario;

  it(`breaks ${property} with no flags`, async () => {
    expect(await search(load('bad.yaml'), { runs: 'default', failFast: true })).toMatchObject([{ property }]);
  });

  it('passes once it is mended', async () => {
    expect(await search(load('good.yaml'), { runs: 24 })).toEqual([]);
  });
});
