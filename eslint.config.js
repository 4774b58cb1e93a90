import js from '@eslint/js';
import { importX } from 'eslint-plugin-import-x';
import { builtinModules } from 'node:module';
import tseslint from 'typescript-eslint';

// Each folder imports only from those before it.
const layers = [
  'model/objects',
  'model/cel',
  'model/kinds',
  'model/apiserver',
  'model/client',
  'model/controllers',
  'model/scheduler',
  'model/kubelet',
  'model/descheduler',
  'model/environment',
  'model/addons',
  'model/defects',
  'model/releases',
  'invariants',
  'manifests',
  'run',
  'traces',
  'explorer',
  'report',
  // Scripts print what reports do.
  'traces/scripts',
  'hosts',
  'check',
  'catalogue',
  'library',
  'conformance',
  'properties',
  'cli',
  'bench',
  'tools',
];
const tests = ['**/*.test.ts', '**/testing.ts', 'test/**', 'conformance/answers/testdata/**'];

function importRule(later, pure) {
  const patterns = later.map((layer) => ({
    regex: `^(\\.\\./)+(model/)?${layer.replace('model/', '')}/`,
    message: `${layer}/ comes later in the layering (docs/architecture.md).`,
  }));
  if (later.includes('model/defects'))
    patterns.push({
      regex: `^(\\.\\./)+(assembly|fork|transitions)\\.ts$`,
      message: 'This joins the folders of model/.',
    });
  if (pure) patterns.push({ regex: `^(node:.*|${builtinModules.join('|')})$`, message: 'The model does no I/O.' });
  return { 'no-restricted-imports': ['error', { patterns }] };
}

export default tseslint.config(
  { ignores: ['dist', '.cache', '.kubeweave'] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    files: ['**/*.ts'],
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      // A reconciler that needs no request is still a generator.
      'require-yield': 'off',
    },
  },
  {
    files: ['**/*.ts'],
    ignores: tests,
    plugins: { 'import-x': importX },
    settings: { 'import-x/extensions': ['.ts'] },
    rules: {
      // A circle may only pass through `import type`, which leaves nothing behind at run time. `import { type X }` does.
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      '@typescript-eslint/no-import-type-side-effects': 'error',
    },
  },
  { files: ['**/*.{js,mjs}'], languageOptions: { globals: { process: 'readonly', console: 'readonly' } } },
  {
    files: ['bin/*.js'],
    languageOptions: { sourceType: 'commonjs', globals: { __dirname: 'readonly', setTimeout: 'readonly' } },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  {
    files: ['model/**/*.ts'],
    ignores: tests,
    rules: {
      ...importRule(layers.slice(layers.indexOf('invariants')), true),
      'no-restricted-globals': [
        'error',
        ...['setTimeout', 'setInterval', 'setImmediate', 'performance', 'process', 'fetch', 'console', 'crypto'],
      ],
      'no-restricted-properties': [
        'error',
        { object: 'Math', property: 'random' },
        { object: 'Date', property: 'now' },
      ],
      'no-restricted-syntax': [
        'error',
        { selector: 'NewExpression[callee.name="Date"][arguments.length=0]', message: 'Time is data: use the clock.' },
      ],
    },
  },
  {
    files: ['invariants/**/*.ts'],
    ignores: [...tests, 'invariants/assumptions.ts', 'invariants/assumptions/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: 'Identifier[name=/^injected(Faults)?$/]',
          message: 'A property states its rule and lists what it assumes. Only an assumption looks at the faults.',
        },
      ],
    },
  },
  layers.map((layer, index) => ({
    files: [`${layer}/**/*.ts`],
    ignores: tests,
    rules: importRule(layers.slice(index + 1), layer.startsWith('model/')),
  })),
  {
    files: tests,
    rules: {
      '@typescript-eslint/explicit-function-return-type': 'off',
      '@typescript-eslint/no-explicit-any': 'off',
      '@typescript-eslint/no-non-null-assertion': 'off',
    },
  },
);
