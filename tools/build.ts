// `npm run build`: a module in dist/ for each source file, and the command line once more as scripts with V8's code
// for them. Finding and compiling the modules takes Node longer than most searches do.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import buildModules from './build-modules.ts';
import buildScripts from './build-scripts.ts';

await Promise.all([buildModules(), buildScripts()]);

// V8 compiles a function when it is first called, so the cache is taken after a check that calls most of them.
const out = mkdtempSync(join(tmpdir(), 'kubeweave-'));
const warmUp = ['check', 'tools/warm-up.yaml', '--runs', '60', '--workers', '1', '--out', out];
const { status, stderr } = spawnSync(process.execPath, ['bin/kubeweave.js', ...warmUp], {
  env: { ...process.env, KUBEWEAVE_WRITE_CACHE: '1' },
  encoding: 'utf8',
});
rmSync(out, { recursive: true });
if (status !== 1) throw new Error(`the built command did not find the failure in tools/warm-up.yaml\n${stderr}`);
