import { expect, test } from 'vitest';
import { annotated, findings, preferring, web, ZONE, zoned } from './testing.ts';

const guarded = (podOptions) => annotated(web(2, {}, podOptions), { 'kubeweave/min-available': '1' });
const check = (workload, lines) =>
  findings([workload, ...zoned('a1', 'a2', 'b1')], {
    steps: ['settle', ...lines, 'wait 2m'],
    faults: ['none'],
    runs: 1,
  });

test.each([[['poweroff a1', 'poweroff a2']], [[`poweroff -l ${ZONE}=a`]]])('min-available judges %j', async (lines) => {
  expect(await check(guarded(preferring(ZONE, 'a')), lines)).toContainEqual(
    expect.objectContaining({ property: 'min-available' }),
  );
  expect(await check(guarded({}), lines)).not.toContainEqual(expect.objectContaining({ property: 'min-available' }));
});
