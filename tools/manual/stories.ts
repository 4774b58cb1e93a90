// A saved trace for the docs, as `check` tells it and as a diagram. It is replayed, not searched for.
import { readFileSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { LineError } from '../../manifests/lines/words.ts';
import { loadScenario } from '../../manifests/load.ts';
import { locate } from '../../report/location.ts';
import { sequenceDiagram } from '../../report/markdown/mermaid.ts';
import { tellStory } from '../../report/story.ts';
import { Terminal } from '../../report/terminal.ts';
import { storyText } from '../../report/text.ts';
import { parseTrace } from '../../traces/read-trace.ts';
import type { Trace } from '../../traces/trace.ts';
import { savedTraces } from '../../catalogue/saved.ts';

/** As much as GitHub shows of a README without scrolling. */
const terminal = new Terminal({ color: false, columns: 116 });

function saved(root: string, id: string): { trace: Trace; input: string } {
  const entry = savedTraces(root).find(({ path }) => path.endsWith(`${sep}${id}.json`));
  if (!entry) throw new LineError(`no saved trace is called ${id}`);
  return { trace: parseTrace(readFileSync(entry.path, 'utf8'), entry.path), input: entry.input };
}

export async function savedStory(root: string, id: string): Promise<string[]> {
  const { trace, input } = saved(root, id);
  const manifests = { text: readFileSync(input, 'utf8'), name: relative(root, input).replaceAll(sep, '/') };
  const place = locate(loadScenario([manifests]), trace)?.place;
  const path = `.kubeweave/${trace.finding.property}.json`;
  return storyText(terminal, await tellStory(trace), { verbose: false, place, path });
}

export async function savedDiagram(root: string, id: string): Promise<string[]> {
  return sequenceDiagram(await tellStory(saved(root, id).trace));
}
