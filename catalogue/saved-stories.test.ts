import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tellStory } from '../report/story.ts';
import { Terminal } from '../report/terminal.ts';
import { storyText } from '../report/text.ts';
import { parseTrace } from '../traces/read-trace.ts';

const BRIEFEST = [
  ...['assumed-pod-expiry', 'failed-bind-stays-assumed', 'node-delete-drops-pods', 'uid-change-as-update'],
  ...['replace-loses-delete', 'tombstone-ignored', 'unfiltered-pod-watch', 'release-on-deletion-timestamp'],
];
const UNWORDED = /undefined|NaN|\[object|[{[]"|deposed-|elector\/|kubelet\/|\b[A-Z]\w+\/default\//;

test.each(readdirSync('traces/saved'))('the story of %s is short, worded, and says what to do', async (file) => {
  const story = await tellStory(parseTrace(readFileSync(`traces/saved/${file}`, 'utf8'), file));
  const shown = story.passages.flatMap((passage) => ('step' in passage ? passage.step.number : []));
  const text = storyText(new Terminal({ color: false, columns: undefined }), story, { verbose: false }).join('\n');

  expect(story.verdict).toBe('reproduced');
  for (const sentence of [story.headline, story.remedy]) expect(sentence).toMatch(/^\S+( \S+){3,}\.$/);
  expect(shown.length).toBeGreaterThan(0);
  expect(shown.length).toBeLessThanOrEqual(BRIEFEST.includes(file.replace('.json', '')) ? 15 : 25);
  if (story.finding.kind === 'safety') expect(shown.at(-1)).toBe(story.finding.length);
  if (story.lap) expect(shown.at(-1)).toBeGreaterThanOrEqual(story.lap.from);
  for (const view of story.staleViews) expect(shown).toContain(Number(/^at step (\d+)/.exec(view)?.[1]));
  // The user's own line is quoted as it was written.
  expect(text.replace(/runs ".*"/g, '')).not.toMatch(UNWORDED);
});
