// The package as users get it. This needs the npm registry.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { scratch, web } from '../cli/testing.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

function run(cwd: string, command: string, ...args: string[]): string {
  return execFileSync(command, args, { cwd, encoding: 'utf8', stdio: 'pipe' });
}

function packed(): string {
  const { folder } = scratch();
  return join(folder, run(ROOT, 'npm', 'pack', '--silent', '--pack-destination', folder).trim());
}

/** A repository of the working tree, so that what is not yet committed is tested too. */
function gitUrl(): string {
  const { folder } = scratch();
  const files = run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files) if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file));
  const identity = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((each) => [
    '-c',
    each,
  ]);
  run(folder, 'git', 'init');
  run(folder, 'git', 'add', '.');
  run(folder, 'git', ...identity, 'commit', '-m', 'Working tree');
  return `git+${pathToFileURL(folder).href}`;
}

type Project = ReturnType<typeof scratch>;

function installed(...packages: string[]): Project {
  const project = scratch();
  project.file('package.json', { name: 'user', private: true, type: 'module' });
  run(project.folder, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...packages);
  return project;
}

function program({ folder }: Project, name: string) {
  // The user's vitest must not take itself for a worker of ours.
  const inherited = Object.entries(process.env).filter(([variable]) => !variable.startsWith('VITEST'));
  const env = { ...Object.fromEntries(inherited), NO_COLOR: '1' };
  return (...args: string[]) =>
    spawnSync(join(folder, 'node_modules/.bin', name), args, { cwd: folder, env, encoding: 'utf8' });
}

function checksManifests(project: Project) {
  const { file } = project;
  const kubeweave = program(project, 'kubeweave');

  const pass = kubeweave('check', file('web.yaml', web(2)), '--time', '2s', '--workers', '2');
  expect(pass).toMatchObject({ status: 0, stdout: expect.stringContaining('No violation found') });
  expect(pass.stderr).not.toContain('warning');

  const found = kubeweave('check', '--bug', 'tombstone-ignored', '--fail-fast');
  expect(found).toMatchObject({ status: 1, stdout: expect.stringContaining('replay .kubeweave/no-lost-delete.json') });
  expect(kubeweave('replay', '.kubeweave/no-lost-delete.json').status).toBe(1);
  const page = kubeweave('replay', '.kubeweave/no-lost-delete.json', '--format', 'html');
  expect(page).toMatchObject({ status: 1, stdout: expect.stringContaining('addEventListener') });
}

/** With `.catch(() => {})` after its write, it never tries a failed one again. */
const controller = (ending: string) => `
import { defineController, type KubeObject, ownedBy } from 'kubeweave';

export default defineController({
  for: 'Note',
  owns: ['ConfigMap'],
  async reconcile(key, client) {
    const note = await client.get<KubeObject & { spec: { text: string } }>('Note', key);
    if (!note) return;
    const metadata = { ...key, ownerReferences: [ownedBy(note)] };
    await client.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { text: note.spec.text } })${ending};
  },
});`;

const CHECK_TEST = `
import { check, eventually, simulate } from 'kubeweave';
import { expect, expectTypeOf, test } from 'vitest';

const files = 'notes.yaml';
const copied = eventually('copied', (cluster) => cluster.get('ConfigMap', 'a') !== undefined);

test('a controller survives faults', async () => {
  const result = await check({ files, controller: 'controller.ts', faults: ['request-fails'], runs: 60, seed: 7 });
  expectTypeOf(result.verdict).toEqualTypeOf<'pass' | 'violation' | 'inconclusive'>();
  expect(result.exercised['same-end-state']).toBeGreaterThan(0);
});

test('an operator on client-node runs as it is', async () => {
  await check({ files, controller: 'operator.ts', properties: [copied], runs: 10 });
  const cluster = await simulate({ files, controller: 'operator.ts', steps: ['delete note/a'] });
  expect(cluster.list('ConfigMap')).toEqual([]);
});

// @ts-expect-error
void (() => check({ files, runs: 'many' }));`;

function worksInVitest(project: Project) {
  const { folder, file } = project;
  const vitest = (...filter: string[]) =>
    program(project, 'vitest')('run', '--maxWorkers=1', '--testTimeout=300000', ...filter);
  cpSync(join(ROOT, 'hosts/testdata'), folder, { recursive: true });
  file('controller.ts', controller('.catch(() => {})'));
  file('check.test.ts', CHECK_TEST);

  const found = vitest('-t', 'survives faults');
  expect(found).toMatchObject({ status: 1, stderr: expect.stringContaining('same-end-state') });
  expect(found.stderr).toMatch(/controller +tries to .*ConfigMap a, but the request fails/);
  expect(found.stderr).toContain('seed 7');

  const [, line] = /To keep as a test: (.*)/.exec(found.stderr) ?? [];
  const imports = `import { replay } from 'kubeweave';\nimport { test } from 'vitest';`;
  file('kept.test.ts', `${imports}\ntest('a failed write is tried again', async () => { ${line} });`);
  expect(vitest('kept')).toMatchObject({ status: 1, stderr: expect.stringContaining('but the request fails') });

  file('controller.ts', controller(''));
  expect(vitest()).toMatchObject({ status: 0, stdout: expect.stringMatching(/Tests +3 passed/) });

  const compilerOptions = { strict: true, module: 'nodenext', skipLibCheck: true, noEmit: true, types: ['node'] };
  file('tsconfig.json', { compilerOptions, files: ['controller.ts', 'check.test.ts', 'kept.test.ts'] });
  expect(program(project, 'tsc')()).toMatchObject({ status: 0, stdout: '' });
}

it('works on the command line and in vitest when installed from npm pack', { timeout: 900_000 }, () => {
  const { devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const tools = ['vitest', 'typescript', '@types/node'].map((name) => `${name}@${devDependencies[name]}`);
  const project = installed(packed(), ...tools);
  worksInVitest(project);
  checksManifests(project);
});

it('checks a manifest when installed from a git URL', { timeout: 900_000 }, () => {
  checksManifests(installed(gitUrl()));
});
