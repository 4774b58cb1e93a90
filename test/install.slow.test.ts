// The package as users get it. This needs the npm registry.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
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

it.each([
  ['npm pack', packed],
  ['a git URL', gitUrl],
])('checks a manifest when installed from %s', { timeout: 900_000 }, (_, source) => {
  const { folder, file } = scratch();
  file('package.json', { name: 'user', private: true });
  run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source());
  const kubeweave = (...args: string[]) =>
    spawnSync(join(folder, 'node_modules/.bin/kubeweave'), args, { cwd: folder, encoding: 'utf8' });

  const pass = kubeweave('check', file('web.yaml', web(2)), '--time', '2s', '--workers', '2');
  expect(pass).toMatchObject({ status: 0, stdout: expect.stringContaining('No violation found') });
  expect(pass.stderr).not.toContain('warning');

  const found = kubeweave('check', '--bug', 'tombstone-ignored', '--fail-fast');
  expect(found).toMatchObject({ status: 1, stdout: expect.stringContaining('replay .kubeweave/no-lost-delete.json') });
  expect(kubeweave('replay', '.kubeweave/no-lost-delete.json').status).toBe(1);
});
