import { defineConfig } from 'vitest/config';

// Each of these takes minutes, so its script names the file.
export default defineConfig({
  test: {
    include: ['**/*.slow.test.ts'],
    exclude: ['**/node_modules/**', 'dist/**', '.cache/**'],
    hookTimeout: 120_000,
  },
});
