import { type Story, tellStory, untoldStory } from '../report/story.ts';
import type { Launcher } from '../run/run.ts';
import type { Trace } from '../traces/trace.ts';
import { describeError } from './errors.ts';

/** The stories of what a check has just found. Only the user's own code can keep one from happening again. */
export async function tellStories(
  traces: readonly Trace[],
  launcher: Launcher,
  warn: (message: string) => void,
): Promise<Story[]> {
  const stories: Story[] = [];
  for (const trace of traces) {
    const story = await tellStory(trace, { launcher }).catch((error: unknown) => {
      warn(`the steps to ${trace.finding.property} cannot be told: ${describeError(error)}`);
      return untoldStory(trace);
    });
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
