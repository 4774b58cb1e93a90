import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { templateFinder } from '../report/template-files.ts';
import { kubeweave, ONE_CALM_RUN, scratch, web } from './testing.ts';

/** A Deployment that no node suits. */
function stuck(name) {
  return JSON.parse(JSON.stringify(web(1, { nodeSelector: { disk: 'none' } })).replaceAll('"web"', `"${name}"`));
}
const NODE = { apiVersion: 'v1', kind: 'Node', metadata: { name: 'node-1' } };

function setUp() {
  const { file, folder, out } = scratch();
  const check = (objects, ...flags) =>
    kubeweave([
      'check',
      file('app.yaml', NODE, ...objects),
      '--out',
      out,
      '--property',
      'replicas-converge',
      ...ONE_CALM_RUN,
      ...flags,
    ]);
  return { file, folder, check };
}

test('a check fails only on what its baseline lacks, and lists what is gone', async () => {
  const { file, check } = setUp();
  const baseline = file('baseline.json', (await check([stuck('a'), stuck('b')], '--format', 'json')).stdout);

  const same = await check([web(), stuck('b'), stuck('a')], '--baseline', baseline);
  expect(same.status).toBe(0);
  expect(same.stdout).toMatch(/2 findings: 2 found again, 0 gone[^]*beside 2 accepted findings/);

  const changed = await check([stuck('a'), stuck('c')], '--baseline', baseline, '--format', 'json');
  expect(changed.status).toBe(1);
  expect(changed.json()).toMatchObject({
    violations: [{ object: 'Deployment/default/c' }],
    accepted: [{ object: 'Deployment/default/a' }],
    gone: [{ object: 'Deployment/default/b' }],
  });
});

test('a finding is not gone when its property was not checked', async () => {
  const { file, check } = setUp();
  const baseline = file('baseline.json', '{"violations": [{"property": "no-churn", "cause": "x", "object": null}]}');
  expect((await check([web()], '--baseline', baseline, '--format', 'json')).json().gone).toEqual([]);
});

test('one check can read a baseline, renew it and write SARIF', async () => {
  const { file, folder, check } = setUp();
  const report = (await check([stuck('a')], '--format', 'json')).stdout;
  const baseline = file('baseline.json');
  // As PowerShell saves the output of `npm run`.
  writeFileSync(
    baseline,
    `\uFEFF\n> app@1.0.0 check\n> kubeweave check\n\n${report}`.replaceAll('\n', '\r\n'),
    'utf16le',
  );
  const sarif = join(folder, 'new/report.sarif');
  await check(
    [stuck('a'), stuck('b')],
    '--baseline',
    baseline,
    '--report',
    `json=${baseline}`,
    '--report',
    `sarif=${sarif}`,
  );
  const { results } = JSON.parse(readFileSync(sarif, 'utf8')).runs[0];
  expect(results.map(({ baselineState, level }) => `${baselineState} ${level}`)).toEqual([
    'unchanged note',
    'new error',
  ]);
  expect((await check([stuck('a'), stuck('b')], '--baseline', baseline)).status).toBe(0);
});

test('a pass whose report cannot be written is no pass', async () => {
  const { folder, check } = setUp();
  expect(await check([web()], '--report', `json=${folder}`)).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('cannot be written'),
  });
});

test.each([
  ['', 'baseline.json: is empty'],
  ['✗ no-churn', 'baseline.json:1: is not JSON'],
  ['{\n"violations": [', 'baseline.json:2: is not JSON, or is cut short'],
  ['{\n<<<<<<< ours\n}', 'baseline.json:2: holds a merge conflict'],
  ['{"runs": []}', 'is no report of a check'],
  ['{"violations": [{"property": "no-churn"}]}', 'violations[0].cause is missing'],
])('the baseline %j is refused', async (text, message) => {
  const { file, check } = setUp();
  const { status, stderr } = await check([web()], '--baseline', file('baseline.json', text));
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test("an alert's identity survives an edit of its line, and differs from its neighbour's", async () => {
  const { check } = setUp();
  const hashes = async (...objects) =>
    (await check(objects, '--format', 'sarif'))
      .json()
      .runs[0].results.map((result) => result.partialFingerprints.primaryLocationLineHash);
  const before = await hashes(stuck('a'), stuck('b'));
  expect(new Set(before).size).toBe(2);
  expect(await hashes(web(), stringify(stuck('a')).replace('none', 'other'), stuck('b'))).toEqual(before);
});

test("piped output of Helm is placed in its chart's template", () => {
  const { folder, file } = scratch();
  mkdirSync(join(folder, 'deploy/app/templates'), { recursive: true });
  file('deploy/app/Chart.yaml', 'name: "shop"');
  const template = file('deploy/app/templates/web.yaml', '');
  const find = templateFinder(folder);
  expect(find({ file: '<stdin>', line: 40, template: 'shop/templates/web.yaml' })).toEqual({ file: template });
  expect(find({ file: '<stdin>', line: 40, template: 'db/templates/web.yaml' })).toEqual({
    file: 'db/templates/web.yaml',
  });
});
