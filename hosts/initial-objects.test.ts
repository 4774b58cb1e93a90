import { expect, test } from 'vitest';
import { copyOf, forNotes, outcome } from './testing.ts';

test('a controller finds what every cluster starts with, and no namespace that the input never names', async () => {
  const seen = new Set();
  const controller = forNotes(async (found, client) => {
    for (const { metadata } of await client.live.list('Namespace')) seen.add(metadata.name);
    seen.add((await client.live.get('Service', { namespace: 'default', name: 'kubernetes' })).spec.clusterIP);
    const stray = { ...copyOf(found), metadata: { name: 'a', namespace: 'nowhere' } };
    await client.create(stray).catch(({ message }) => seen.add(message));
  });
  await outcome(controller, { runs: 1 });
  const missing = expect.stringContaining('namespaces "nowhere" not found');
  expect([...seen]).toEqual(['default', 'kube-node-lease', 'kube-public', 'kube-system', '10.96.0.1', missing]);
});
