import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { kubeweave, ONE_CALM_RUN, ONE_SMALL_NODE, scratch, STORM, web } from '../testing.ts';
import { traceNames } from '../../check/trace-files.ts';

const INGRESS = {
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  metadata: { name: 'web' },
  spec: { rules: [{ host: 'example.com' }] },
};
const ESCAPE = '\x1b';
const check = (file: string, out: string, ...more: string[]) => ['check', file, '--out', out, ...ONE_CALM_RUN, ...more];

describe('check', () => {
  it('says what a pass covered, and what it did not', async () => {
    const { file, out, folder } = scratch();
    const argv = check(file('web.yaml', web(1, { priorityClassName: 'high' }), INGRESS), out);
    const { status, stdout, stderr } = await kubeweave(argv);
    expect([status, stderr, readdirSync(folder)]).toEqual([0, '', ['web.yaml']]);
    expect(stdout).toMatch(/^Exercised .*replicas-converge/m);
    expect(stdout).toMatch(/^Unexercised .*terminating-pods-held/m);
    expect(stdout).toMatch(/^Faults +none/m);
    expect(stdout).toMatch(/^Assumed [^]*high/m);
    expect(stdout).toMatch(/^Not modelled +Ingress/m);
    expect(stdout).toMatch(/No violation found in 1 run .*seed 1/);
    expect((await kubeweave([...argv, '--format', 'json', '--seed', '7'])).json()).toMatchObject({
      ...{ verdict: 'pass', seed: 7, runs: 1, undecided: 0, steps: expect.any(Number), elapsedMs: expect.any(Number) },
      properties: expect.arrayContaining([{ id: 'replicas-converge', exercised: 1 }]),
      violations: [],
      unmodelled: [{ object: 'Ingress/default/web', field: null }],
    });
  });

  it('saves a violation as a trace that replays', async () => {
    const { file, out } = scratch();
    const result = await kubeweave(check(file('web.yaml', STORM), out, ...ONE_SMALL_NODE, '--format', 'json'));
    const trace = join(out, 'no-churn.json');
    expect([result.status, readdirSync(out)]).toEqual([1, ['no-churn.json']]);
    const { violations } = result.json();
    expect(violations).toMatchObject([
      { property: 'no-churn', trace, object: 'Deployment/default/web', place: { line: 1 } },
    ]);

    const replayed = await kubeweave(['replay', trace, '--format', 'json']);
    expect(replayed.status).toBe(1);
    expect(replayed.json()).toMatchObject({
      verdict: 'reproduced',
      message: violations[0].message,
      length: violations[0].length,
    });
  });

  it('shows an accepted finding apart, and passes', async () => {
    const { file, out } = scratch();
    const accepting = web(2, { nodeName: 'node-1' }, { 'kubeweave/accept': 'no-churn' });
    const argv = check(file('web.yaml', accepting), out, ...ONE_SMALL_NODE);
    expect(await kubeweave(argv)).toMatchObject({ status: 0, stdout: expect.stringContaining('no-churn (accepted)') });
    expect((await kubeweave([...argv, '--format', 'json'])).json()).toMatchObject({
      violations: [],
      accepted: [{ property: 'no-churn' }],
    });
  });

  it('cannot decide about an input without workloads, or after an interrupt', async () => {
    const { file, out } = scratch();
    const empty = await kubeweave(check(file('ingress.yaml', INGRESS), out, '--format', 'json'));
    expect([empty.status, empty.json().inconclusive.reason]).toEqual([3, 'nothing-to-check']);
    const interrupted = await kubeweave(check(file('web.yaml', web()), out), {
      catchInterrupt: () => AbortSignal.abort(),
    });
    expect(interrupted).toMatchObject({ status: 3, stdout: expect.stringContaining('interrupted') });
  });

  it('saves elsewhere a trace that --out cannot take', async () => {
    const { file } = scratch();
    const spare = scratch().folder;
    vi.stubEnv('TMPDIR', spare);
    onTestFinished(() => void vi.unstubAllEnvs());
    const input = file('web.yaml', STORM);
    for (const folder of [input, join(input, 'below')]) {
      const { status, stdout, stderr } = await kubeweave(check(input, folder, ...ONE_SMALL_NODE));
      expect([status, stderr]).toEqual([1, expect.stringMatching(/cannot save .*no-churn.json: .*--out/)]);
      expect(stdout).toContain('replaces pods without end');
      const [, path = ''] = /saved as (\S+)/.exec(stderr) ?? [];
      expect(path).toContain(spare);
      expect(stdout).toContain(`Replay: kubeweave replay ${path}`);
      expect((await kubeweave(['replay', path])).status).toBe(1);
    }
  });

  it('never writes over the trace of another check, and saves the same trace once', async () => {
    const { file, out } = scratch();
    const saved = async (replicas: number) => {
      const argv = check(file('web.yaml', web(replicas, { nodeName: 'node-1' })), out, ...ONE_SMALL_NODE);
      const { trace } = (await kubeweave([...argv, '--format', 'json'])).json().violations[0];
      return { trace, text: readFileSync(trace, 'utf8') };
    };
    mkdirSync(join(out, 'no-churn.2.json'), { recursive: true });
    const [first, second] = [await saved(2), await saved(3)];
    expect([await saved(2), await saved(3)]).toEqual([first, second]);
    expect([first.trace, second.trace]).toEqual([join(out, 'no-churn.json'), join(out, 'no-churn.3.json')]);
    expect(readdirSync(out)).toEqual(['no-churn.2.json', 'no-churn.3.json', 'no-churn.json']);
  });

  it('puts npx before the replay command if npx started it', async () => {
    const { file, out } = scratch();
    vi.stubEnv('npm_lifecycle_script', "'kubeweave'");
    onTestFinished(() => void vi.unstubAllEnvs());
    const { stdout } = await kubeweave(check(file('web.yaml', STORM), out, ...ONE_SMALL_NODE));
    expect(stdout).toContain('Replay: npx kubeweave replay ');
  });

  it('quotes the replay command, and colours only where it may', async () => {
    const { file, folder } = scratch();
    const argv = check(file('web.yaml', STORM), join(folder, "it's $here"), ...ONE_SMALL_NODE);
    const { stdout } = await kubeweave(argv);
    expect(stdout).toContain(`kubeweave replay '${folder}/it'\\''s $here/no-churn.json'`);
    expect(stdout).not.toContain(ESCAPE);
    expect((await kubeweave(argv, { stdout: { color: true } })).stdout).toContain(`${ESCAPE}[31m`);
  });

  it("lets a flag override the Scenario, and keeps the Scenario's other options", async () => {
    const { file } = scratch();
    const scenario = { apiVersion: 'kubeweave/v1', kind: 'Scenario', spec: { runs: 2, seed: 5, faults: ['none'] } };
    const result = await kubeweave(['check', file('web.yaml', web(), scenario), '--seed', '9', '--format', 'json']);
    expect(result.json()).toMatchObject({ runs: 2, seed: 9, faults: [] });
  });
});

describe('replay', () => {
  it('exits 1 while the bug is there, 0 without it, and 3 at a step that no longer applies', async () => {
    const { file, out } = scratch();
    await kubeweave([
      'check',
      '--bug',
      'release-on-deletion-timestamp',
      '--faults',
      'pod-delete',
      '--fail-fast',
      '--out',
      out,
    ]);
    const trace = JSON.parse(readFileSync(join(out, readdirSync(out)[0]!), 'utf8'));
    const replay = (changes: object) => kubeweave(['replay', file('edited.json', { ...trace, ...changes })]);

    expect(await replay({})).toMatchObject({ status: 1, stdout: expect.stringContaining('only Terminating') });
    expect(await replay({ scenario: { ...trace.scenario, bugs: [] } })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('does not happen again'),
    });
    const diverged = await replay({
      actions: trace.actions.with(1, { actor: `${ESCAPE}[2J`, verb: 'sync', subject: 'x' }),
    });
    expect(diverged.status).toBe(3);
    expect(diverged.stdout).toContain('no longer applies at step 2: \\u001b[2J is not running');
  });
});

describe('trace names', () => {
  it('grow only as far as it takes to tell findings apart', () => {
    const finding = (property: string, object: string | undefined, cause: string) => ({ property, object, cause });
    const paths = traceNames([
      finding('no-overcommit', undefined, 'a'),
      finding('no-churn', 'Deployment/shop/api', 'a'),
      finding('no-churn', 'Deployment/default/web', 'failed:Evicted'),
      finding('no-churn', 'Deployment/default/web', '../../x'),
      finding('no-lost-delete', undefined, 'Cache'),
      finding('no-lost-delete', undefined, 'cache'),
    ]);
    expect(paths.slice(0, 4)).toEqual([
      'no-overcommit',
      'no-churn.shop-api',
      'no-churn.web.failed-evicted',
      'no-churn.web.x',
    ]);
    expect(new Set(paths.map((path) => path.toLowerCase())).size).toBe(6);
  });
});
