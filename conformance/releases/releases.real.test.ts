import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { builtInKinds } from '../../model/objects/kinds.ts';
import { withControlPlane } from '../control-plane.ts';
import { liveReleases, recording } from '../testing.ts';
import { samples, treatmentOf } from './samples.ts';

const RECORDING = new URL('../recordings/releases.json', import.meta.url);

async function servedVersions(client) {
  const get = async (path) => (await client.http({ method: 'GET', path })).body;
  const versions = (await get('/apis')).groups.flatMap((group) => group.versions.map((each) => each.groupVersion));
  const served = {};
  for (const version of ['v1', ...versions.sort()]) {
    const { resources } = await get(version === 'v1' ? '/api/v1' : `/apis/${version}`);
    const kinds = resources.filter(({ name }) => !name.includes('/')).map(({ kind }) => kind);
    served[version] = kinds.sort().join(' ');
  }
  return served;
}

async function treatments(client) {
  const lists = {};
  for (const [name, sample] of Object.entries(samples)) {
    const { apiVersion, plural } = client.kinds.get(sample.object.kind) ?? builtInKinds.get(sample.object.kind);
    const path = `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}/namespaces/default/${plural}?dryRun=All`;
    const body = { ...sample.object, apiVersion };
    const reply = await client.http({ method: 'POST', path, contentType: 'application/json', body });
    expect([201, 422], name).toContain(reply.code);
    lists[name] = treatmentOf(sample, reply.code === 201 ? reply.body : undefined);
  }
  return lists;
}

test.each(liveReleases)('a real %s server serves and keeps what the recording says', async (kubernetes) => {
  const real = await withControlPlane({ kubernetes, components: [] }, async ({ client }) => ({
    served: await servedVersions(client),
    samples: await treatments(client),
  }));
  const recorded = JSON.parse(readFileSync(RECORDING, 'utf8'));
  if (recording) writeFileSync(RECORDING, `${JSON.stringify({ ...recorded, [kubernetes]: real }, undefined, 1)}\n`);
  else expect(real).toEqual(recorded[kubernetes]);
});
