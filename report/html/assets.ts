// The page's script and style, bundled from their sources when a page is made. The package ships those as they are.
import { join } from 'node:path';
import { build } from 'esbuild';

/** From the package's root. */
export const PAGE_SOURCES = 'report/html/page';

export interface Assets {
  readonly script: string;
  readonly style: string;
}

/** esbuild escapes what would end an inline script or style. */
export async function buildAssets(folder: string): Promise<Assets> {
  const bundled = async (entry: string): Promise<string> => {
    const { outputFiles } = await build({
      entryPoints: [join(folder, entry)],
      bundle: true,
      write: false,
      minify: true,
      format: 'iife',
      target: 'es2022',
      tsconfigRaw: {},
      logLevel: 'silent',
    });
    return outputFiles.map(({ text }) => text).join('');
  };
  const [script, style] = await Promise.all([bundled('main.ts'), bundled('style.css')]);
  return { script, style };
}
