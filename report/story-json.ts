// A replay for scripts. docs/traces.md lists the fields.
import type { Story } from './story.ts';

export function storyJson(story: Story): object {
  const { verdict, finding, headline, remedy, divergence, lap, staleViews } = story;
  const shown = new Set(story.passages.flatMap((passage) => ('step' in passage ? passage.step : [])));
  return {
    verdict,
    property: finding.property,
    message: headline,
    cause: finding.cause,
    object: finding.object ?? null,
    remedy: remedy ?? null,
    field: story.field ?? null,
    length: story.steps.length,
    divergence: divergence ?? null,
    lap: lap ?? null,
    staleViews,
    others: story.others.map(({ property, message }) => ({ property, message })),
    steps: story.steps.map((step) => {
      const { number, time, actor, text, action, account } = step;
      return { number, time, actor, text, folded: !shown.has(step), action, account };
    }),
  };
}
