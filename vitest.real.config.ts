import { defineConfig } from 'vitest/config';

// The tests that boot real Kubernetes binaries. conformance/README.md says how to get them.
export default defineConfig({
  test: {
    include: ['**/*.real.test.ts'],
    exclude: ['**/node_modules/**', 'dist/**', '.cache/**'],
    testTimeout: 1_800_000,
    hookTimeout: 180_000,
    fileParallelism: false,
  },
});
