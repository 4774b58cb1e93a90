import { describe, expect, it } from 'vitest';
import { checkLoaded } from '../check/check.ts';
import { packagePath } from '../cli/package.ts';
import { web } from '../cli/testing.ts';
import type { Input, ScenarioOptions } from '../manifests/input.ts';
import { loadScenario } from '../manifests/load.ts';
import { MOST_UNFOLDED } from './folding.ts';
import { type Story, tellStory } from './story.ts';
import { Terminal } from './terminal.ts';
import { storyText } from './text.ts';

async function storyOf(input: Input, options: ScenarioOptions) {
  const { traces } = await checkLoaded(loadScenario([input], { failFast: true, workers: 1, ...options }));
  return tellStory(traces[0]!);
}

const ofBug = (bug: string, property: string, ...faults: string[]) =>
  storyOf(packagePath(`catalogue/scenarios/bugs/${bug}.yaml`), { bugs: [bug], properties: [property], faults });
const shown = (story: Story) => story.passages.flatMap((passage) => ('step' in passage ? passage.step : []));
const text = (story: Story, verbose = false) =>
  storyText(new Terminal({ color: false, columns: undefined }), story, { verbose }).join('\n');

describe('a story', () => {
  it("sets the scheduler's count beside the store's, and names the stale view", async () => {
    const story = await ofBug('assumed-pod-expiry', 'no-overcommit', 'none');
    expect(text(story)).toMatch(/expires its assumption of web-.*\s+node-\d: scheduler 0\/1 CPU, store 1\/1/);
    expect(text(story)).toMatch(new RegExp(`✗ +${story.finding.length} +scheduler +picks node-`));
    expect(story.staleViews).toEqual([
      expect.stringMatching(/scheduler's Pod watch was .* behind, and had not shown .*bound to node-/),
    ]);
  });

  it('names no watch whose lag made no difference', async () => {
    // The kubelet is behind at the end, but it had decided on its delete while it was up to date.
    const story = await storyOf(packagePath('catalogue/scenarios/bugs/kubelet-deletes-by-name.yaml'), {
      bugs: ['kubelet-deletes-by-name'],
    });
    expect(text(story)).toMatch(/deletes web.*; it meant the earlier one of that name/);
    expect(story.staleViews).toEqual([]);
  });

  it('says what the scheduler failed to do', async () => {
    const story = await ofBug('failed-bind-stays-assumed', 'no-double-count', 'request-fails');
    expect(text(story)).toMatch(/tries to bind web to node-\d, but the request fails \(503\); goes on counting it/);
  });

  it("marks a livelock's lap, and shows the toleration at work", async () => {
    const tolerant = web(1, { tolerations: [{ operator: 'Exists' }] });
    const story = await storyOf(
      { objects: [tolerant] },
      { nodes: 1, faults: ['none'], steps: [{ do: 'pressure node-1 disk' }] },
    );
    const lap = shown(story)
      .filter(({ number }) => number >= story.lap!.from)
      .map((step) => step.text)
      .join('\n');
    for (const invocation of [/creates pod/, /binds .* tolerates its taint .*disk-pressure/, /rejects .* Evicted/])
      expect(lap).toMatch(invocation);
    expect(text(story)).toContain(`┌ steps ${story.lap!.from}-${story.finding.length} repeat without end`);
    expect(text(story)).toMatch(/Change: Remove the blanket toleration/);
  });

  it('keeps the real step numbers, shows every disturbance, and folds the rest', async () => {
    const podAntiAffinity = {
      requiredDuringSchedulingIgnoredDuringExecution: [
        { labelSelector: { matchLabels: { app: 'web' } }, topologyKey: 'kubernetes.io/hostname' },
      ],
    };
    const story = await storyOf(
      { objects: [web(2, { affinity: { podAntiAffinity } })] },
      { nodes: 2, faults: ['none'], steps: [{ do: 'settle' }, { do: 'set image deploy/web main=app:2' }] },
    );
    expect(story.steps.map(({ number }) => number)).toEqual(
      Array.from({ length: story.finding.length }, (_, index) => index + 1),
    );
    expect(story.passages[0]).toMatchObject({ from: 1, summary: expect.stringContaining('the input comes up') });
    expect(shown(story).length).toBeLessThanOrEqual(MOST_UNFOLDED);
    expect(shown(story).filter(({ disturbs }) => disturbs)).toEqual(story.steps.filter(({ disturbs }) => disturbs));
    expect(text(story)).toMatch(/runs "set image deploy\/web main=app:2"[^]*finds no node for .*anti-affinity/);

    expect(text(story, true).match(/^ +\d+ {2}\S/gm)).toHaveLength(story.finding.length);
    expect(text(story, true)).not.toMatch(/undefined|NaN|\[object/);
  });
});
