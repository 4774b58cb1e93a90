import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { builtInKinds } from '../../model/objects/kinds.ts';
import { withControlPlane } from '../control-plane.ts';
import { recording } from '../testing.ts';
import { casesOf, readSamples, RECORDING, verdictsOf } from './cases.ts';

test('a real server accepts the damaged objects that the recording says', async () => {
  const samples = readSamples('samples');
  const cases = casesOf(samples);
  const accepted: boolean[] = [];
  await withControlPlane({ kubernetes: '1.34', components: [] }, async ({ client }) => {
    // Nothing is stored, so no case meets another, and no webhook is ever called.
    const create = ({ apiVersion, kind, metadata }, body) => {
      const { plural, namespaced } = builtInKinds.get(kind)!;
      const namespace = namespaced ? `namespaces/${metadata.namespace ?? 'default'}/` : '';
      const path = `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}/${namespace}${plural}?dryRun=All`;
      return client.http({ method: 'POST', path, contentType: 'application/json', body });
    };
    for (const sample of samples) expect(await create(sample as any, sample)).toMatchObject({ code: 201 });
    for (const { sample, object } of cases) accepted.push((await create(sample as any, object)).code === 201);
  });
  const real = verdictsOf(cases, accepted);
  if (recording) writeFileSync(RECORDING, `${JSON.stringify(real, undefined, 1)}\n`);
  expect(real).toEqual(JSON.parse(readFileSync(RECORDING, 'utf8')));
});
