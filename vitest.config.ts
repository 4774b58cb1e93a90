import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // `*.real.test.ts` needs Kubernetes binaries and `*.slow.test.ts` takes minutes; each has its own script.
    exclude: ['**/node_modules/**', 'dist/**', '.cache/**', '**/*.real.test.ts', '**/*.slow.test.ts'],
    testTimeout: 120_000,
    isolate: false,
    maxWorkers: '100%',
  },
});
