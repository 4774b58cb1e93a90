import { defineConfig } from 'vitest/config';
import quick from './vitest.config.ts';

// Each of these takes a while, so its script names the file.
export default defineConfig({
  plugins: quick.plugins,
  test: {
    ...quick.test,
    include: ['**/*.slow.test.ts'],
    exclude: ['**/node_modules/**', 'dist/**', '.cache/**'],
    hookTimeout: 120_000,
    isolate: true,
  },
});
