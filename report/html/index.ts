// A trace as one self-contained page.
import type { ReplayOptions } from '../../traces/replay.ts';
import type { Trace } from '../../traces/trace.ts';
import type { Story } from '../story.ts';
import { buildAssets, PAGE_SOURCES } from './assets.ts';
import { htmlDocument } from './document.ts';
import { record } from './record.ts';

/** `packagePath` finds one of the package's own files. */
export async function tracePage(
  trace: Trace,
  packagePath: (path: string) => string,
  options: ReplayOptions = {},
): Promise<{ story: Story; html: string }> {
  const assets = await buildAssets(packagePath(PAGE_SOURCES));
  const { story, data } = await record(trace, options);
  return { story, html: htmlDocument(story, data, assets) };
}
