import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'vitest';
import { withControlPlane } from '../../control-plane.ts';
import { expectAdmission } from './testing.ts';

test('a real server gives the answers that the model is held to', async () => {
  const flags = { 'kube-apiserver': ['--enable-admission-plugins=ServiceAccount'] };
  await withControlPlane({ components: [], flags }, ({ client }) =>
    expectAdmission(async (request) => {
      const reply = await client.send(request);
      // The plugins read caches, and nothing tells when those have caught up.
      await sleep(200);
      return reply;
    }),
  );
});
