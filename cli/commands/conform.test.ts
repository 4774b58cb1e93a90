import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { recordingFile, scenarioFile } from '../../conformance/conform/testing.ts';
import { kubeweave, scratch, web } from '../testing.ts';

const against = (name, recording = recordingFile(name)) => ['conform', scenarioFile(name), '--against', recording];

test('agreement is exit 0, with a line for each checkpoint', async () => {
  const { status, stdout } = await kubeweave(against('pressure-taint'));
  expect(stdout).toContain('✓ after pressure node-1 disk: the same');
  expect(status).toBe(0);
});

test('a difference is a diff and exit 1', async () => {
  const changed = readFileSync(recordingFile('scores'), 'utf8').replace('node=large', 'node=small');
  const { status, stdout } = await kubeweave(against('scores', scratch().file('real.json', changed)));
  expect(stdout).toContain('    Pod/roomy\n    - node=large\n    + node=small\n');
  expect(status).toBe(1);
});

test('churn on both sides is exit 3', async () => {
  const { status, json } = await kubeweave([...against('reject-loop-statefulset'), '--format', 'json']);
  expect(json().checkpoints.map(({ outcome }) => outcome)).toEqual(['same', 'same', 'both-churn']);
  expect(status).toBe(3);
});

test('bad input and missing binaries are exit 2, and say what to do', async () => {
  const { folder, file } = scratch();
  const input = file('web.yaml', web());
  const dump = file('dump.yaml', { ...web(), metadata: { name: 'web', uid: 'u' } });
  for (const [argv, message] of [
    [['conform', input, '--bin', folder], 'micromamba create'],
    [['conform', '--bin', folder], 'micromamba create'],
    [['conform', dump], 'is from a dump'],
    [['conform', input, '--runs', '2'], '--runs: is for generated scenarios'],
    [['conform', '--nodes', '2'], '--nodes: needs an input'],
    [['conform', input, '--against', input], 'not a readable recording'],
    [against('scores', recordingFile('job')), 'other operations'],
  ] as [string[], string][]) {
    expect(await kubeweave(argv)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  }
});
