import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { DEFAULT_RELEASE } from '../../model/releases/index.ts';
import { type ControlPlane, startControlPlane } from '../control-plane.ts';
import { liveReleases, recording, scaled } from '../testing.ts';
import { checkStore } from './compare.ts';
import { realSessions } from './real-session.ts';
import { writeRecording } from './recording.ts';
import { operatorScripts } from './scripts.ts';
import { deletedWithNewBody } from './testing.ts';

const seed = Number(process.env.KUBEWEAVE_SEED || 1);

describe.each(liveReleases)('the store of %s', (kubernetes) => {
  let plane: ControlPlane;
  let openSession;
  beforeAll(async () => {
    plane = await startControlPlane({ kubernetes, components: [] });
    openSession = await realSessions(plane.client);
  });
  afterAll(() => plane?.stop());

  test('agrees with the model on generated requests', async () => {
    const { requests, agreed, failure } = await checkStore({ kubernetes, openSession, requests: scaled(1000), seed });
    expect(failure?.disagreement, JSON.stringify(failure?.script)).toBeUndefined();
    console.log(`${kubernetes}: ${requests} requests in ${agreed.length} scripts agree`);
    if (recording) writeRecording(kubernetes, agreed);
  });

  test.runIf(kubernetes === DEFAULT_RELEASE)('agrees on custom resources, Services and server-side apply', async () => {
    const check = { kubernetes, openSession, requests: scaled(1000), seed, scripts: operatorScripts };
    const { requests, agreed, failure } = await checkStore(check);
    expect(failure?.disagreement, JSON.stringify(failure?.script)).toBeUndefined();
    console.log(`${kubernetes}: ${requests} operators' requests in ${agreed.length} scripts agree`);
    if (recording) writeRecording('operators', agreed);
  });

  test("disagrees, in a short script, with a model whose filtered watch's DELETED is broken", async () => {
    const { failure } = await checkStore({
      kubernetes,
      openSession,
      requests: 1000,
      seed: 1,
      broken: deletedWithNewBody,
    });
    expect(failure?.disagreement).toMatch(/^watch \S+ \S+: /);
    expect(failure?.script.length).toBeLessThanOrEqual(8);
  });
});
