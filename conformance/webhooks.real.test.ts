import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { withControlPlane } from './control-plane.ts';
import { recording } from './testing.ts';
import { readRefusals, refusals, writeRefusals } from './webhooks.ts';

test('a real server refuses what the recording says while a webhook is down', async () => {
  const real = await withControlPlane({ kubernetes: '1.34', components: [] }, ({ client }) =>
    refusals(client.send, () => sleep(400)),
  );
  if (recording) writeRefusals(real);
  expect(real).toEqual(readRefusals());
});
