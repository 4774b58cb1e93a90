// Charts and kustomizations through the real helm and kubectl, and the plugin and the Action around them.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { ONE_CALM_RUN, scratch, web } from '../cli/testing.ts';
import { start } from './testing.ts';

const PATH = [process.env.KUBEWEAVE_BIN, process.env.PATH].filter(Boolean).join(delimiter);
const UPGRADE = ['shop-1', '--do', 'settle', '--upgrade', 'shop-2', '--property', 'helm-completes', ...ONE_CALM_RUN];

function project() {
  const { folder } = scratch();
  cpSync('examples/charts', folder, { recursive: true });
  const env = { PATH, HOME: folder };
  const write = (name, text) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof text === 'string' ? text : stringify(text));
  };
  const kubeweave = (argv, more = {}) => start(argv, { cwd: folder, env: { ...env, ...more } }).done;
  const run = (program, args, more = {}) =>
    spawnSync(program, args, { cwd: folder, env: { ...env, ...more }, encoding: 'utf8' });
  return { folder, write, kubeweave, run };
}

test("a chart's finding stands on its template's line, and its remedy or values mend it", async () => {
  const { folder, kubeweave, write } = project();
  const { violations } = JSON.parse((await kubeweave(['check', ...UPGRADE, '--format', 'json'])).stdout);
  expect(violations).toMatchObject([
    { cause: 'hook-lacks-object', place: { file: 'shop-2/templates/migrate.yaml', line: 20 } },
  ]);
  expect((await kubeweave(['check', ...UPGRADE, '-f', 'fixed.yaml'])).status).toBe(0);

  expect(violations[0].remedy).toMatch(/^Make ServiceAccount migrate a hook of the same events with a lower/);
  const hook = "annotations: { helm.sh/hook: 'pre-install,pre-upgrade', helm.sh/hook-weight: '-1' }";
  const { file } = violations[0].place;
  write(file, readFileSync(join(folder, file), 'utf8').replace('name: migrate', `$&\n  ${hook}`));
  expect((await kubeweave(['check', ...UPGRADE])).status).toBe(0);
});

test('a packaged chart is rendered too', async () => {
  const { kubeweave, run } = project();
  run('helm', ['package', 'shop-2']);
  const { stdout } = await kubeweave(['check', 'shop-2.0.0.tgz', ...ONE_CALM_RUN]);
  expect(stdout).toContain('In: shop-2.0.0.tgz (shop/templates/migrate.yaml)');
});

test('a chart that reads its password back is upgraded, and one that forbids upgrades is not', async () => {
  const { kubeweave, write } = project();
  const flags = ['check', ...UPGRADE, '-f', 'fixed.yaml'];
  write(
    'shop-2/templates/guard.yaml',
    '{{ if and .Release.IsUpgrade (not (lookup "v1" "Secret" "a" "b")) }}{{ fail "no password" }}{{ end }}',
  );
  expect(await kubeweave(flags)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('rendered as for an install'),
  });
  write('shop-2/templates/guard.yaml', '{{ if .Release.IsUpgrade }}{{ fail "install it afresh" }}{{ end }}');
  expect(await kubeweave(flags)).toMatchObject({ status: 2, stderr: expect.stringContaining('install it afresh') });
});

test('a Job that is named after the revision is a new one at each upgrade, also in a subchart', async () => {
  const { kubeweave, write, run } = project();
  const job = (name, image) => ({
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: `${name}-{{ .Release.Revision }}` },
    spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image }] } } },
  });
  for (const chart of ['shop-1', 'shop-2']) {
    write(`${chart}/templates/seed.yaml`, job('seed', chart));
    write(`${chart}/charts/db/Chart.yaml`, { apiVersion: 'v2', name: 'db', version: '1.0.0' });
    write(`${chart}/charts/db/templates/init.yaml`, job('init', chart));
  }
  run('helm', ['package', 'shop-1']);
  const jobs = async (...steps) =>
    (await kubeweave(['simulate', 'shop-1', '-f', 'fixed.yaml', ...steps])).stdout
      .match(/(?<=job.batch\/)\w+-\d/g)
      ?.sort();
  expect(await jobs('--upgrade', 'shop-2')).toEqual(['init-2', 'seed-2']);
  expect(await jobs('--upgrade', 'shop-2', '--upgrade', 'shop-1.0.0.tgz')).toEqual(['init-3', 'seed-3']);
});

test('a chart inside a folder, and a value given with --set, get advice', async () => {
  const { kubeweave } = project();
  expect((await kubeweave(['check', '.'])).stderr).toContain('shop-1: is a chart inside an input folder');
  expect((await kubeweave(['check', 'shop-1', '--set', 'image.tag=2'])).stderr).toContain(
    "a chart's values go in a file",
  );
});

test('a chart sees the API versions of the chosen release', async () => {
  const { kubeweave, write } = project();
  write(
    'shop-1/templates/guard.yaml',
    '{{ if not (.Capabilities.APIVersions.Has "batch/v1/CronJob") }}{{ fail "too old" }}{{ end }}',
  );
  expect((await kubeweave(['simulate', 'shop-1'])).status).toBe(0);
  expect((await kubeweave(['simulate', 'shop-1', '--kubernetes', '1.20'])).stderr).toContain('too old');
});

test('a removed API version is refused, unless the chart would have seen that the cluster lacks it', async () => {
  const { kubeweave, write } = project();
  const policy = 'apiVersion: policy/v1beta1\nkind: PodSecurityPolicy\nmetadata: { name: shop }\n';
  write('shop-1/templates/policy.yaml', policy);
  const check = ['check', 'shop-1', '--property', 'input-admitted', ...ONE_CALM_RUN];
  expect((await kubeweave(check)).stdout).toMatch(/removed in 1.25[^]*In: shop-1\/templates\/policy.yaml:1/);
  write('shop-1/templates/policy.yaml', `{{ if .Capabilities.APIVersions.Has "policy/v1beta1" }}\n${policy}{{ end }}`);
  expect((await kubeweave(check)).status).toBe(0);
});

test("a kustomization's finding stands in its base, and a remote base is refused", async () => {
  const { kubeweave, write } = project();
  write('base/web.yaml', web(2, { nodeName: 'node-1' }));
  write('base/kustomization.yaml', { resources: ['web.yaml'] });
  write('prod/kustomization.yaml', { resources: ['../base'], namePrefix: 'prod-' });
  const flags = ['check', 'prod', '--nodes', '1', '--node-size', 'cpu=1', ...ONE_CALM_RUN];
  expect((await kubeweave(flags)).stdout).toMatch(/Deployment prod-web[^]*In: base\/web.yaml:\d+/);
  write('base/kustomization.yaml', { resources: ['https://example.invalid/web.yaml'] });
  expect((await kubeweave(flags)).stderr).toMatch(/base\/kustomization.yaml:2: this is remote/);
});

test('a missing program is named', async () => {
  const { kubeweave, write } = project();
  write('prod/kustomization.yaml', { resources: [] });
  expect((await kubeweave(['check', 'shop-1'], { PATH: '/nonexistent' })).stderr).toContain('needs helm on PATH');
  expect((await kubeweave(['check', 'prod'], { PATH: '/nonexistent' })).stderr).toContain('needs kustomize or kubectl');
});

test("the plugin passes on Helm's namespace, and the check's exit status", () => {
  const { run } = project();
  expect(parse(readFileSync('plugin.yaml', 'utf8')).version).toBe(
    JSON.parse(readFileSync('package.json', 'utf8')).version,
  );
  expect(run('helm', ['plugin', 'install', resolve('.')]).status).toBe(0);
  const { status, stdout } = run('helm', ['kubeweave', ...UPGRADE, '-n', 'shop', '--format', 'json']);
  expect([status, JSON.parse(stdout).violations[0].object]).toEqual([1, 'Job/shop/migrate']);
  expect(run('helm', ['kubeweave', ...UPGRADE, '-f', 'fixed.yaml']).status).toBe(0);
});

test('the Action fails a pull request only on what it adds', () => {
  const { folder, run, write } = project();
  const commit = () => {
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args], {
        cwd: folder,
        encoding: 'utf8',
      });
    [
      ['init', '-q'],
      ['add', '.'],
      ['commit', '-qm', 'test'],
    ].forEach((args) => git(...args));
    return git('rev-parse', 'HEAD').trim();
  };
  const temporary = scratch().folder;
  const [summary, outputs] = [join(temporary, 'summary'), join(temporary, 'outputs')];
  const action = (base) =>
    run('bash', [resolve('bin/action.sh')], {
      ...{ RUNNER_TEMP: temporary, GITHUB_STEP_SUMMARY: summary, GITHUB_OUTPUT: outputs, KUBEWEAVE_BASE: base },
      KUBEWEAVE_ARGS: `'{base}/my chart' --do 'wait 1s'\n  --upgrade "my chart" --property helm-completes ${ONE_CALM_RUN.join(' ')}`,
    });
  cpSync('examples/charts/shop-1', join(folder, 'my chart'), { recursive: true });
  const sound = commit();
  cpSync('examples/charts/shop-2', join(folder, 'my chart'), { recursive: true });
  const broken = commit();
  write('README.md', 'An unrelated change.');

  expect(action(sound)).toMatchObject({ status: 1, stderr: '' });
  expect(readFileSync(summary, 'utf8')).toContain('1 violation');
  const sarif = join(readFileSync(outputs, 'utf8').trim().replace('reports=', ''), 'report.sarif');
  expect(readFileSync(sarif, 'utf8')).toContain('"uri": "my%20chart/templates/migrate.yaml"');
  expect(action(broken)).toMatchObject({ status: 0, stdout: expect.stringContaining('accepted') });
  expect(action('').status).toBe(1);
});
