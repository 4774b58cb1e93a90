// Apart from `npm test`, because on Node 20 to cut a loop short now and then aborts the process.
import { expect, test } from 'vitest';
import { forNotes, outcome } from '../testing.ts';

test.each<[string, () => Promise<void>, RegExp]>([
  [
    'a synchronous loop',
    async () => {
      for (;;);
    },
    /hangs: .* in a loop[^]*watchdog\.slow\.test\.ts/,
  ],
  [
    'a loop of promises',
    async () => {
      for (;;) await Promise.resolve();
    },
    /hangs: .* in a loop/,
  ],
])('%s gets a message, and does not hang the check', async (_name, hang, message) => {
  await expect(outcome(forNotes(hang), { hangAfter: 200 })).rejects.toThrow(message);
});

test('so does a loop at the very start', async () => {
  const controller = () => {
    for (;;);
  };
  await expect(outcome(controller, { hangAfter: 200 })).rejects.toThrow(/hangs: .* in a loop/);
});

test('a loop of immediates gets a message, and does not hang the check', async () => {
  const hang = async () => {
    for (;;) await new Promise(setImmediate);
  };
  await expect(outcome(forNotes(hang), { hangAfter: 200 })).rejects.toThrow(/hangs: .* setImmediate/);
});
