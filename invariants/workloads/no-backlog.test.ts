import { describe, expect, it } from 'vitest';
import { cronJob, nodes } from '../../model/controllers/job/testing.ts';
import { search } from '../../catalogue/testing.ts';

/** Four of its pods fit. */
async function findings(spec, seconds, { jobSpec = {}, others = [] as any[], ...options } = {}) {
  const pod = seconds === Infinity ? { run: 'forever' } : { seconds };
  const objects = [...nodes(1, { cpu: '2' }), cronJob(spec, { cpu: '500m', ...pod }, jobSpec), ...others];
  return search(objects, { properties: ['no-backlog'], faults: [], runs: 1, ...options });
}
const causes = async (...given: Parameters<typeof findings>) => (await findings(...given)).map(({ cause }) => cause);

describe('no-backlog', () => {
  it('fails when Jobs come faster than the room lets them finish', async () => {
    const [finding] = await findings({}, 600);
    expect(finding).toMatchObject({ cause: 'outpaced', object: 'CronJob/default/work' });
    expect(finding.message).toMatch(/every 1m whose pods run for 10m.* 10 pods at once, but only 4 fit/);
  });

  it('tells a little too slow from just fast enough', async () => {
    expect(await causes({}, 270)).toEqual(['outpaced']);
    expect(await causes({}, 235)).toEqual([]);
  });

  it('fails when Jobs never finish', async () => {
    expect(await causes({}, Infinity)).toEqual(['never-finish']);
  });

  it.each([
    ['Jobs that overlap and level off', {}, 150, {}],
    ['Forbid', { concurrencyPolicy: 'Forbid' }, 600, {}],
    ['Replace', { concurrencyPolicy: 'Replace' }, Infinity, {}],
    ['a burst that the rest of the hour clears', { schedule: '0-15 * * * *' }, 600, {}],
    ['a deadline', {}, 600, { jobSpec: { activeDeadlineSeconds: 1800 } }],
  ])('passes with %s', async (_, spec, seconds, options) => {
    expect(await causes(spec, seconds, options)).toEqual([]);
  });

  it('does not blame a CronJob for room that a rare one takes for a while', async () => {
    const nightly = cronJob({ schedule: '@daily' }, { cpu: '1500m', seconds: 3600 });
    const others = [{ ...nightly, metadata: { name: 'nightly', namespace: 'default' } }];
    expect(await causes({}, 150, { others, runs: 2 })).toEqual([]);
  });

  it('fails when the controller ignores Forbid', async () => {
    const broken = { cronJob: { isHeldBack: () => false } };
    expect(await causes({ concurrencyPolicy: 'Forbid' }, 600, { broken })).toEqual(['outpaced']);
  });
});
