import { expect, test } from 'vitest';
import { fineEdits } from './edits.ts';

test('a sync that a disturbance interrupts is also tried with its requests first', () => {
  const step = (verb) => ({ actor: 'replicaset-controller', verb, subject: 'default/web' });
  const schedule = [step('sync'), { actor: 'user', verb: 'do' }, ...['send', 'send', 'sync', 'send'].map(step)];
  const tried = [...fineEdits(schedule)].map((each) => each.map(({ verb }) => verb).join(' '));
  expect(tried).toContain('sync send send do sync send');
});
