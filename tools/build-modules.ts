// Compiles each source file to a module in dist/. Types are only stripped.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';

export const FOR_NODE = { bundle: true, platform: 'node', target: 'node20', logLevel: 'error' } as const;

const { include } = JSON.parse(readFileSync('tsconfig.json', 'utf8')) as { include: string[] };
const sources = include
  .flatMap((path) => (path.endsWith('.ts') ? path : filesIn(path)))
  .filter((path) => path.endsWith('.ts') && !/\.test\.ts$|\btesting\.ts$|\btestdata\b/.test(path));

function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path));
}

const asModules: Plugin = {
  name: 'modules',
  setup: (bundler) =>
    bundler.onResolve({ filter: /./ }, ({ path, kind }) =>
      kind === 'entry-point' ? undefined : { path: path.replace(/\.ts$/, '.js'), external: true },
    ),
};

export default async function buildModules(): Promise<void> {
  await build({ ...FOR_NODE, entryPoints: sources, outdir: 'dist', outbase: '.', format: 'esm', plugins: [asModules] });
}
