// The manual against the product. docs/architecture.md says how a page marks its commands.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { createProgram } from '../cli/program.ts';
import { splitWords } from '../manifests/lines/words.ts';
import { shellQuote } from '../report/terminal.ts';

const MANUAL = readdirSync('docs').map((name) => `docs/${name}`);
const NOTES = ['traces/scripts', 'conformance', 'explorer/exhaustive', 'catalogue/kivi', 'check/shards'];
const PAGES = ['README.md', ...MANUAL, ...NOTES.map((folder) => `${folder}/README.md`)];
/** All that a line can begin with besides kubeweave, so none can reach a cluster. */
const TOOLS = ['cp', 'mkdir', 'sed'];
const FENCE = /^```(\w*)\n([^]*?)^```$/gm;
const INVOCATION = /(?<![\w/.=-])kubeweave((?: +(?:'[^']*'|"[^"]*"|[^\s'"|>&;#])+)+)/g;
const SOURCE_PATH =
  /^(bench|bin|catalogue|check|cli|hosts|library|run|conformance|docs|examples|explorer|invariants|manifests|model|properties|report|test|tools|traces)\/[a-z\d/.-]*$/;

const read = (page: string) => readFileSync(page, 'utf8').replaceAll('\r\n', '\n');
const prose = (page: string) => read(page).replace(FENCE, '');
const spans = (page: string) => [...prose(page).matchAll(/`([^`]+)`/g)].map(([, text]) => text.replace(/\s+/g, ' '));
const blocks = (page: string, languages: RegExp) =>
  [...read(page).matchAll(FENCE)].filter(([, language]) => languages.test(language));
const invocations = (text: string) => [...text.matchAll(INVOCATION)].map(([, words]) => splitWords(words.trim()));

function commandsOf(page: string) {
  return blocks(page, /^(sh|bash|shell|console)$/).flatMap(([, language, body]) => {
    const text = body.replaceAll('\\\n', '');
    const entries = language === 'console' ? text.split(/^\$ /m).slice(1) : text.split('\n');
    return entries.flatMap((entry) => {
      const [written, ...output] = entry.trimEnd().split('\n');
      const [line, comment = ''] = written.split(/ +# /);
      if (invocations(line).length === 0 && !TOOLS.includes(line.split(' ')[0])) return [];
      const status = Number(/\bexits (\d)/.exec(comment)?.[1] ?? 0);
      return { line, status, runs: !/\bneeds /.test(comment), output: output.join('\n') };
    });
  });
}

/** Throws what the command line would refuse, and does nothing. */
function parse(argv: string[]): void {
  const silent = { write: () => {}, color: false, columns: undefined };
  const program = createProgram({ stdout: silent, stderr: silent } as any, () => {});
  for (const command of program.commands) command.action(() => {});
  program.parse(argv, { from: 'user' });
}

/** Lines may be wrapped anywhere, and `…` stands for any text. */
function pattern(shown: string): RegExp {
  const literal = (text: string) =>
    text
      .trim()
      .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
      .replace(/\s+/g, '\\s+');
  return new RegExp(`^\\s*${shown.split('…').map(literal).join('[^]*')}\\s*$`);
}

const scratch = mkdtempSync(join(tmpdir(), 'kubeweave-docs-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const bin = join(scratch, 'bin');
mkdirSync(bin);
const program = (name: string, line: string) =>
  writeFileSync(join(bin, name), `#!/bin/sh\nexec ${line} "$@"\n`, { mode: 0o755 });
program('kubeweave', [process.execPath, resolve('bin/kubeweave.js')].map(shellQuote).join(' '));
program('npx', '');
// The package is installed already.
writeFileSync(join(bin, 'npm'), '#!/bin/sh\n', { mode: 0o755 });
// .ci/run puts helm beside the Kubernetes binaries.
const PATH = [process.env.KUBEWEAVE_BIN ?? resolve('.cache/kubernetes/bin'), process.env.PATH].join(delimiter);
const pathOf = (name: string) =>
  execFileSync('sh', ['-c', `command -v ${name} || { echo 'needs ${name}' >&2; exit 1; }`], {
    encoding: 'utf8',
    env: { PATH },
  }).trim();
for (const tool of [...TOOLS, 'helm']) symlinkSync(pathOf(tool), join(bin, tool));
const bash = pathOf('bash');

/** It has a checkout's inputs, and the package where a project that installed it would. */
function workingFolder(): string {
  const folder = mkdtempSync(join(scratch, 'page-'));
  for (const path of ['examples', 'catalogue/scenarios', 'traces/saved'])
    cpSync(path, join(folder, path), { recursive: true });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(resolve('.'), join(folder, 'node_modules/kubeweave'));
  return folder;
}

async function run(line: string, cwd: string) {
  const child = spawn(bash, ['--norc', '-o', 'pipefail', '-c', line], {
    cwd,
    env: { PATH: bin, HOME: cwd },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const [status] = await once(child, 'close');
  return { status, ...output };
}

function anchorsOf(page: string): string[] {
  const headings = [...prose(page).matchAll(/^#+ (.*)$/gm)];
  return headings.map(([, text]) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

const linksOf = (page: string) => [...prose(page).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);

test.concurrent.for(PAGES.filter((page) => commandsOf(page).some(({ runs }) => runs)))(
  'the commands of %s end as it says',
  { timeout: 300_000 },
  async (page, { expect }) => {
    const folder = workingFolder();
    for (const { line, status, output } of commandsOf(page).filter(({ runs }) => runs)) {
      const result = await run(line, folder);
      expect.soft(result.status, `${line}\n${result.stdout}${result.stderr}`).toBe(status);
      if (output) expect.soft(result.stdout, line).toMatch(pattern(output));
    }
  },
);

describe.each(PAGES)('%s', (page) => {
  test('has only commands and flags that exist', () => {
    const inline = spans(page).filter((span) => /^kubeweave \w+ /.test(span) && !/ [A-Z[]|\|/.test(span));
    const recipes = blocks(page, /^yaml$/).flatMap(([, , body]) => body.match(/npx kubeweave .*/g) ?? []);
    const lines = [...commandsOf(page).map(({ line }) => line), ...inline, ...recipes];
    for (const argv of lines.flatMap(invocations)) expect.soft(() => parse(argv), argv.join(' ')).not.toThrow();
  });

  test('names only files and npm scripts that exist', () => {
    const paths = spans(page).flatMap((span) => span.split(' ').filter((word) => SOURCE_PATH.test(word)));
    // A test's name may be given in part.
    const exists = (path: string) => existsSync(path) || existsSync(`${path}.real.test.ts`);
    const { scripts } = JSON.parse(read('package.json'));
    const named = [...read(page).matchAll(/npm run ([\w:]+)/g)].map(([, name]) => name);
    expect([...paths.filter((path) => !exists(path)), ...named.filter((name) => !(name in scripts))]).toEqual([]);
  });

  test('links only to files and headings that exist', () => {
    const broken = linksOf(page).filter((link) => {
      const [path, anchor] = link.split('#');
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  });
});

test('the README lists every page', () => {
  expect(linksOf('README.md')).toEqual(expect.arrayContaining(MANUAL));
});

test('a wrong flag, a wrong value and other output are noticed', () => {
  expect(() => parse(['check', '-', '--runz', '5'])).toThrow('--runz');
  expect(() => parse(['replay', 'a.json', '--real', '--max-wait', 'soon'])).toThrow('soon');
  expect(invocations(`helm template . | npx kubeweave check - --do 'wait 1m' > out`)).toEqual([
    ['check', '-', '--do', 'wait 1m'],
  ]);
  expect(['a b\nc (d)', 'a b c', 'z a b c (d)'].map((text) => pattern('a\n  b … (d)').test(text))).toEqual([
    true,
    false,
    false,
  ]);
});
