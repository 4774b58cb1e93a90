/** The built file of a module such as `check/worker`. A thread cannot load TypeScript, so the source too uses it. */
export function compiledFile(module: string): URL {
  return new URL(`../${import.meta.url.endsWith('.ts') ? 'dist/' : ''}${module}.js`, import.meta.url);
}
