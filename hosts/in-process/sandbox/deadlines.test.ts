import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { simulate } from '../../../library/index.ts';
import { files, forNotes } from '../../testing.ts';

const combined = (delay: number) => AbortSignal.any([new AbortController().signal, AbortSignal.timeout(delay)]);

async function inModel(code: () => unknown) {
  let result: unknown = 'unfinished';
  const { now } = await simulate({ files, controller: forNotes(async () => void (result = await code())) });
  return { result, now };
}

test('a deadline that nothing looks at does not move the clock', async () => {
  expect(await inModel(() => void combined(30_000))).toEqual(await inModel(() => {}));
});

test.each([
  ['alone', (delay: number) => AbortSignal.timeout(delay)],
  ['combined', combined],
])('a deadline counts from its making, however late it is looked at: %s', async (_how, make) => {
  const { result } = await inModel(async () => {
    const began = Date.now();
    const [heard, handled, past] = [make(5000), make(7000), make(1000)];
    await sleep(2000);
    const seen = [past.aborted, past.reason.name];
    await once(heard, 'abort');
    seen.push(Date.now() - began);
    await new Promise((resolve) => (handled.onabort = resolve));
    return [...seen, Date.now() - began];
  });
  expect(result).toEqual([true, 'TimeoutError', 5000, 7000]);
});
