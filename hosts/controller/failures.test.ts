import * as k8s from '@kubernetes/client-node';
import { expect, test } from 'vitest';
import { outcome, NOTES } from '../testing.ts';

/** Marks the Note, and lets one kind of error through. */
const fragile = (isFatal: (error: any) => boolean) => async (config: k8s.KubeConfig) => {
  const custom = config.makeApiClient(k8s.CustomObjectsApi);
  const target = { ...NOTES, namespace: 'default', name: 'a' };
  const mark = async () => {
    const found = await custom.getNamespacedCustomObject(target);
    if (!found.status)
      await custom.replaceNamespacedCustomObjectStatus({ ...target, body: { ...found, status: { seen: true } } });
  };
  const attempt = () =>
    void mark().catch((error) => (isFatal(error) ? (console.log('last words'), Promise.reject(error)) : undefined));
  attempt();
  setInterval(attempt, 10_000);
};

test.each([
  [429, 'the request fails (429)'],
  [409, 'gets 409 Conflict'],
  ['ECONNRESET', 'its connection is reset'],
])('a request meets %s, and the crash shows it with the log', async (code, told) => {
  const { report } = await outcome(
    fragile((error) => error.code === code),
    { faults: ['request-fails'], failFast: true },
  );
  expect(report.replace(/\s+/g, ' ')).toContain(told);
  expect(report).toMatch(/no-crash[^]*\| last words[^]*Its last request/);
});

test('a watch ends cleanly', async () => {
  const controller = (config: k8s.KubeConfig) => {
    const done = (error: unknown) => (error || broke ? watch() : Promise.reject(new Error('ended')));
    let broke = false;
    const watch = (): unknown =>
      new k8s.Watch(config).watch('/apis/example.com/v1/notes', {}, (type) => (broke = type === 'ERROR'), done);
    return watch();
  };
  expect((await outcome(controller, { faults: ['watch-break'], failFast: true })).report).toContain(
    'throws Error: ended',
  );
});
