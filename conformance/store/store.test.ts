// The model against recordings of real API servers. `KUBEWEAVE_RECORD=1 npm run test:real` rewrites them.
import { expect, test } from 'vitest';
import { checkStore, disagreement } from './compare.ts';
import { modelSession } from './model-session.ts';
import { readRecording } from './recording.ts';
import { deletedWithNewBody } from './testing.ts';

async function firstDisagreement(modelled: string, recorded: string, broken?) {
  const exchanges = readRecording(recorded);
  expect(exchanges.length).toBeGreaterThan(20);
  for (const exchange of exchanges) {
    const found = await disagreement(modelled, exchange, broken);
    if (found) return found;
  }
  return undefined;
}

test.each(['1.20', '1.25', '1.34'])('the model says what a real %s server said', async (kubernetes) => {
  expect(await firstDisagreement(kubernetes, kubernetes)).toBeUndefined();
});

test('the model says what a real server said of custom resources, Services and server-side apply', async () => {
  expect(await firstDisagreement('1.34', 'operators')).toBeUndefined();
});

test("the comparison fails when the filtered watch's DELETED is broken", async () => {
  expect(await firstDisagreement('1.34', '1.34', deletedWithNewBody)).toMatch(/^watch \S+ \S+: /);
});

test('the comparison tells one release from another', async () => {
  expect(await firstDisagreement('1.34', '1.25')).toBeDefined();
  expect(await firstDisagreement('1.25', '1.20')).toBeDefined();
});

test('a disagreement is shrunk', async () => {
  const openSession = async () => modelSession('1.34');
  const { failure } = await checkStore({
    kubernetes: '1.34',
    openSession,
    requests: 1000,
    seed: 1,
    broken: deletedWithNewBody,
  });
  expect(failure?.script.length).toBeLessThanOrEqual(8);
});
