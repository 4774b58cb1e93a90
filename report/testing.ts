// Reports and stories for the formats' tests.
import { checkLoaded } from '../check/check.ts';
import { packagePath } from '../cli/package.ts';
import type { Input, ScenarioOptions } from '../manifests/input.ts';
import { loadScenario } from '../manifests/load.ts';
import type { CheckReport } from './check-report.ts';
import type { Story } from './story.ts';

/** Means something in each format. */
export const MARKUP = `</script><img src=x onerror="alert(1)"> ]]> [a](https://example.com) \`\`\` @team #1 {0}; %% $x$ **b**\n\u202e\u0000\uffff`;

/** Up to the first failure, which is not shrunk. */
export async function reportOn(inputs: Input[], options: ScenarioOptions = {}): Promise<CheckReport> {
  const loaded = loadScenario(inputs, { failFast: true, workers: 1, ...options });
  const result = await checkLoaded(loaded, { unshrunk: true });
  return { loaded, result, failures: result.traces.map((trace) => ({ trace, path: 'out/trace.json' })) };
}

export const incident = (name: string) => packagePath(`catalogue/scenarios/incidents/${name}/bad.yaml`);

/** With `text` wherever a story can hold a user's. */
export function withText(story: Story, text: string): Story {
  const retold = (step: Story['steps'][number]) => ({ ...step, actor: text, text });
  return {
    ...story,
    ...{ headline: text, setting: text, remedy: text, staleViews: [text], asShrunk: text },
    field: { object: `Deployment/default/${text}`, path: text },
    finding: { ...story.finding, property: text, object: `Deployment/default/${text}`, message: text, stack: [text] },
    others: [{ ...story.finding, property: text, message: text }],
    steps: story.steps.map(retold),
    passages: story.passages.map((passage) => ('step' in passage ? { step: retold(passage.step) } : passage)),
  };
}
