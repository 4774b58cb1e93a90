import { createRequire } from 'node:module';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { defineConfig, type Plugin } from 'vitest/config';

const SEARCH = /^(model|invariants|manifests|run|traces|explorer)\/(?!.*(testing|\.test)\.ts$).*\.ts$/;

/** The search runs much faster as plain modules than through Vite, so tests get its compiled files. */
const compiled: Plugin = {
  name: 'compiled',
  enforce: 'pre',
  resolveId(source, importer) {
    if (!importer || !source.startsWith('.')) return undefined;
    const path = relative(import.meta.dirname, resolve(dirname(importer), source)).replaceAll(sep, '/');
    return SEARCH.test(path) ? join(import.meta.dirname, 'dist', path.replace(/ts$/, 'js')) : undefined;
  },
};

export default defineConfig({
  plugins: [compiled],
  test: {
    // `*.real.test.ts` needs Kubernetes binaries and `*.slow.test.ts` takes minutes; each has its own script.
    exclude: ['**/node_modules/**', 'dist/**', '.cache/**', '**/*.real.test.ts', '**/*.slow.test.ts'],
    globalSetup: 'tools/build-modules.ts',
    server: { deps: { external: [/\/dist\//] } },
    execArgv: (createRequire(import.meta.url)('./bin/v8-flags.js') as { short: string[] }).short,
    testTimeout: 120_000,
    isolate: false,
    maxWorkers: '100%',
  },
});
