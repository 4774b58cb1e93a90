import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { catalog } from './catalog.ts';
import { ProgressLine } from './progress.ts';
import { kubeweave, scratch, web } from './testing.ts';

describe('usage', () => {
  it.each([
    ['check x --runs 0', /--runs.*whole number, 1 or more/],
    ['check x --runs 1e3', /--runs/],
    ['check x --time abc', /--time.*duration/],
    ['check x --time 30', /with its unit/],
    ['check x --seed 1.5', /--seed/],
    ['check x --workers 0', /from 1 to/],
    ['check x --set nothing', /NAME=VALUE/],
    ['check x --faults ,', /one or more names/],
    ['check x --format xml', /text, json/],
    ['check x --rnus 3', /Did you mean --runs/],
    ['check', /no input/],
    ['check --bug ../../package', /unknown bug/],
    ['check --bug tombstone-ignored,assumed-pod-expiry', /name an input/],
    ['check /no/such/file.yaml', /no\/such\/file.yaml/],
    ['simulate x --runs 3', /unknown option/],
    ['replay', /missing required argument/],
    ['replay /no/such/trace.json', /trace.json: no such file/],
    ['list pods', /properties, faults/],
    ['explain no-chrun', /did you mean no-churn/],
    ['chekc', /Did you mean check/],
  ])('refuses `%s` with status 2, and nothing on standard output', async (line, message) => {
    expect(await kubeweave(line.split(' '))).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });

  it('prints the help and the version on request, and the help as an error without a command', async () => {
    expect(await kubeweave(['--version'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/),
    });
    expect(await kubeweave(['check', '--help'])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('--max-faults'),
    });
    expect(await kubeweave([])).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('Usage:') });
  });

  it('keeps control characters in a bad argument out of the terminal', async () => {
    for (const argv of [
      ['check', '--runs', '\x1b[2J'],
      ['replay', '\x1b[2J'],
      ['explain', '\x9b2J'],
    ])
      expect((await kubeweave(argv)).stderr).toMatch(/^[ -~\n]+$/);
  });

  it('gives an internal error status 3, and a stack only for debugging', async () => {
    const argv = ['check', scratch().file('web.yaml', web())];
    const catchInterrupt = () => {
      throw new TypeError('broken inside');
    };
    const plain = await kubeweave(argv, { catchInterrupt });
    expect(plain).toMatchObject({ status: 3, stderr: expect.stringContaining('internal error: broken inside') });
    expect(plain.stderr).not.toMatch(/^\s+at /m);
    expect((await kubeweave(argv, { catchInterrupt, debug: true })).stderr).toMatch(/^\s+at /m);
  });
});

describe('list and explain', () => {
  it.each(Object.entries(catalog))('shows each of the %s on one line, and explains it', async (topic, entries) => {
    const lines = (await kubeweave(['list', topic])).stdout.trimEnd().split('\n');
    expect(lines.map((line) => line.split(' ')[0])).toEqual(entries.map(({ id }) => id));
    for (const { id, summary } of entries) expect((await kubeweave(['explain', id])).stdout).toContain(summary);
  });

  it('says of a controller whether it is modelled and confirmed', async () => {
    const { stdout } = await kubeweave(['list', 'controllers']);
    expect(stdout).toMatch(/^deployment-controller .* Modelled, and confirmed by real binaries/m);
    expect(stdout).toMatch(/^selinux-warning-controller .* Not modelled/m);
  });

  it('knows a controller by its short name', async () => {
    expect((await kubeweave(['explain', 'deployment', '--format', 'json'])).json().id).toBe('deployment-controller');
  });
});

describe('progress', () => {
  function shown(columns: number | undefined, seconds: number) {
    let [now, text] = [0, ''];
    const line = new ProgressLine({ write: (more) => (text += more), color: false, columns }, () => now);
    for (; now <= seconds * 1000; now += 50)
      line.update({ stage: 'searching', fraction: 0.5, runs: 1200, steps: 90_000, failures: 0 });
    line.clear();
    return text;
  }

  it('is silent on a short run', () => expect([shown(80, 0.9), shown(undefined, 9)]).toEqual(['', '']));

  it('writes sparse plain lines to a log', () => {
    expect(shown(undefined, 25)).toBe('Searching, 50%: 1,200 runs, 90,000 steps, 0 failures\n'.repeat(2));
  });

  it('rewrites one line on a terminal, and erases it', () => {
    expect(shown(15, 1.1).split('\r\x1b[K')).toEqual(['', 'Searching, 50%', 'Searching, 50%', '']);
  });
});

it('prints the schema for editors, which offers the ids that list shows', async () => {
  const { definitions, then } = (await kubeweave(['schema'])).json();
  const listed = async (topic) => (await kubeweave(['list', topic, '--format', 'json'])).json().map(({ id }) => id);
  const offered = (name) => definitions[name].anyOf.map((each) => each.const);
  expect(offered('fault')).toEqual(['none', 'default', 'all', ...(await listed('faults'))]);
  expect(offered('property')).toEqual(['default', ...(await listed('properties'))]);
  expect(offered('bug')).toEqual(await listed('bugs'));
  expect(Object.keys(then.properties.spec.properties.set.properties)).toEqual(await listed('settings'));
});

it('replays a trace that PowerShell has saved as UTF-16', async () => {
  const path = join(scratch().folder, 'trace.json');
  writeFileSync(path, `\uFEFF${readFileSync('traces/saved/eviction-storm.json', 'utf8')}`, 'utf16le');
  expect(await kubeweave(['replay', path])).toMatchObject({ status: 1, stderr: '' });
});
