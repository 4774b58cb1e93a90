// `npm run build`: a module in dist/ for each source file, and the command line once more as one script with V8's
// code for it. Finding and compiling the modules takes Node longer than most searches do.
import { isAscii } from 'node:buffer';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, sep } from 'node:path';
import { build, type Plugin } from 'esbuild';
import buildModules, { FOR_NODE } from './build-modules.ts';

/** A script has no `import.meta` and cannot import a file, so bin/kubeweave.js lends it both. */
const asScript: Plugin = {
  name: 'script',
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const module = relative('.', path).replaceAll(sep, '/').replace(/\.ts$/, '.js');
      const contents = readFileSync(path, 'utf8')
        .replace(/(?<!')import\.meta\.url/g, `(__dist + ${JSON.stringify(module)})`)
        .replace(/(?<=await )import\((?!')/g, '__import(');
      return { contents, loader: 'ts' };
    }),
};

/** Zod imports its English messages by name. The other languages would be a seventh of the script. */
const withoutLocales: Plugin = {
  name: 'locales',
  setup: (bundler) => bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: 'export {};' })),
};

function licencesOf(inputs: readonly string[]): string {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const texts = [...folders].flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => `# ${folder.split('node_modules/').at(-1)}\n\n${readFileSync(join(folder, name), 'utf8')}`),
  );
  return texts.join('\n');
}

const [, script] = await Promise.all([
  buildModules(),
  build({
    ...FOR_NODE,
    entryPoints: ['cli/main.ts'],
    outfile: 'dist/kubeweave.cjs',
    format: 'cjs',
    mainFields: ['module', 'main'],
    // These find files of their own.
    external: ['esbuild', 'piscina', 'selfsigned', '@peculiar/x509', '@kubernetes/client-node'],
    supported: { 'dynamic-import': false },
    banner: { js: '(function (require, __dist, __import) {' },
    footer: { js: '})' },
    legalComments: 'none',
    minify: true,
    lineLimit: 200,
    metafile: true,
    plugins: [asScript, withoutLocales],
  }),
]);
// esbuild escapes all but what stands in a regular expression.
if (!isAscii(readFileSync('dist/kubeweave.cjs'))) throw new Error('bin/kubeweave.js reads the script as ASCII');
writeFileSync('dist/kubeweave.licences.txt', licencesOf(Object.keys(script.metafile.inputs)));

// V8 compiles a function when it is first called, so the cache is taken after a check that calls most of them.
const out = mkdtempSync(join(tmpdir(), 'kubeweave-'));
const warmUp = ['check', 'tools/warm-up.yaml', '--runs', '60', '--workers', '1', '--out', out];
rmSync('dist/kubeweave.cache', { force: true });
const { status, stderr } = spawnSync(process.execPath, ['bin/kubeweave.js', ...warmUp], {
  env: { ...process.env, KUBEWEAVE_WRITE_CACHE: '1' },
  encoding: 'utf8',
});
rmSync(out, { recursive: true });
if (status !== 1) throw new Error(`the built command did not find the failure in tools/warm-up.yaml\n${stderr}`);
