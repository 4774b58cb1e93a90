import { type Story, tellStory, untoldStory } from '../report/story.ts';
import type { Launcher } from '../run/run.ts';
import type { Trace } from '../traces/trace.ts';
import { describeError } from './errors.ts';

const REPLAYS = 3;

/** A process of its own has threads and random numbers that no schedule fixes, so its story says how surely it fails. */
async function withReplays(first: Story | undefined, trace: Trace, launcher: Launcher): Promise<Story> {
  const told = [first];
  while (told.length < REPLAYS) told.push(await tellStory(trace, { launcher }).catch(() => undefined));
  const failed = told.filter((each) => each?.verdict === 'reproduced');
  const [story = first ?? untoldStory(trace)] = failed;
  const again = `It failed again in ${failed.length} of ${REPLAYS} replays.`;
  return { ...story, shrinking: story.shrinking ? `${story.shrinking} ${again}` : again };
}

/** The stories of what a check has just found. Only the user's own code can keep one from happening again. */
export async function tellStories(
  traces: readonly Trace[],
  launcher: Launcher,
  warn: (message: string) => void,
): Promise<Story[]> {
  const stories: Story[] = [];
  for (const trace of traces) {
    const told = await tellStory(trace, { launcher }).catch(
      (error: unknown) => void warn(`the steps to ${trace.finding.property} cannot be told: ${describeError(error)}`),
    );
    if (trace.scenario.command !== undefined) {
      stories.push(await withReplays(told, trace, launcher));
      continue;
    }
    const story = told ?? untoldStory(trace);
    if (
      story.verdict !== 'reproduced' &&
      (trace.scenario.controller ?? trace.scenario.ownProperties ?? trace.scenario.ownWebhooks)
    ) {
      warn(
        `your code behaves differently on replay: ${trace.finding.property} failed, and does not on the same schedule. ` +
          'Look for state that outlasts a restart, or for something that is read from outside the model',
      );
    }
    stories.push(story);
  }
  return stories;
}
