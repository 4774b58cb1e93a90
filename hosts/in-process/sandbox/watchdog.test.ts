import { expect, test } from 'vitest';
import { forNotes, outcome } from '../../testing.ts';

test.each<[string, () => Promise<void>, RegExp]>([
  [
    'a synchronous loop',
    async () => {
      for (;;);
    },
    /hangs: .* in a loop[^]*watchdog\.test\.ts/,
  ],
  [
    'a loop of promises',
    async () => {
      for (;;) await Promise.resolve();
    },
    /hangs: .* in a loop/,
  ],
  [
    'a loop that awaits a plain value',
    async () => {
      for (;;) await 1;
    },
    /hangs: .* in a loop/,
  ],
  [
    'a loop of ticks',
    async () => {
      const tick = () => process.nextTick(tick);
      tick();
      tick();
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
