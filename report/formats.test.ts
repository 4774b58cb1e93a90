import { beforeAll, describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { kubeweave, ONE_CALM_RUN, ONE_SMALL_NODE, scratch, STORM, web } from '../cli/testing.ts';
import type { CheckReport } from './check-report.ts';
import { checkJunit } from './junit.ts';
import { checkMarkdown } from './markdown/check.ts';
import { sequenceDiagram } from './markdown/mermaid.ts';
import { checkSarif } from './sarif.ts';
import { type Story, tellStory } from './story.ts';
import { MARKUP, reportOn, withText } from './testing.ts';

const CALM = { runs: 1, nodes: 1, nodeSize: 'cpu=1', faults: ['none'] };
const POLICY = {
  apiVersion: 'kyverno.io/v1',
  kind: 'ClusterPolicy',
  metadata: { name: 'policy' },
};
const MANIFEST = stringify(STORM);

function formats(report: CheckReport, stories: Story[]) {
  const sarif = (checkSarif(report, stories, { version: '1.0.0', root: '/repo' }) as any).runs[0];
  return { markdown: checkMarkdown(report, stories, false), junit: checkJunit(report, stories, false), sarif };
}

let storm: CheckReport;
let story: Story;
beforeAll(async () => {
  storm = await reportOn([{ text: MANIFEST, name: '/repo/my app/web.yaml' }], CALM);
  story = await tellStory(storm.failures[0]!.trace);
});

describe('each format', () => {
  it('tells a violation, and where to mend it', () => {
    const { markdown, junit, sarif } = formats(storm, [story]);
    const line = MANIFEST.split('\n').findIndex((each) => each.includes('nodeName')) + 1;
    expect(markdown).toMatch(/^## ❌ kubeweave: 1 violation[^]*Change:\*\* Replace spec.nodeName/);
    expect(markdown).toContain(`web.yaml:${line}\``);
    expect(markdown).toMatch(
      /```mermaid\nsequenceDiagram[^]*loop steps \d+-\d+ repeat without end[^]*->>p\d: \d+\. creates pod/,
    );
    expect(junit).toMatch(new RegExp(`failures="1"[^]*name="no-churn: Deployment web .* line="${line}"><failure `));
    const [{ ruleId, level, locations }] = sarif.results;
    expect([ruleId, level]).toEqual(['no-churn', 'error']);
    expect(locations).toEqual([
      { physicalLocation: { artifactLocation: { uri: 'my%20app/web.yaml' }, region: { startLine: line } } },
    ]);
    expect(sarif.tool.driver.rules.map(({ id }: any) => id)).toContain('no-churn');
  });

  it('shows an accepted finding, and does not fail for it', async () => {
    const report = await reportOn(
      [{ objects: [web(2, { nodeName: 'node-1' }, { 'kubeweave/accept': 'no-churn' })] }],
      CALM,
    );
    const { markdown, junit, sarif } = formats(report, [await tellStory(report.failures[0]!.trace)]);
    expect(markdown).toMatch(
      /no violation found, beside 1 accepted finding[^]*`no-churn` in Deployment web \(accepted\)/,
    );
    expect(junit).toMatch(/failures="0"[^]*<skipped message="Accepted: /);
    expect(sarif.results).toMatchObject([{ level: 'note', suppressions: [{ kind: 'inSource' }] }]);
  });

  it('shows what is unmodelled, and never passes an inconclusive check', async () => {
    const text = `${stringify(web(1))}---\n${stringify(POLICY)}`;
    const { markdown, junit, sarif } = formats(
      await reportOn([{ text, name: 'a.yaml' }], { ...CALM, strict: true }),
      [],
    );
    expect(markdown).toMatch(/^## ❓ kubeweave: inconclusive[^]*Not modelled +ClusterPolicy/);
    expect(junit).toMatch(
      /errors="1"[^]*<error message="No violation was found, but[^]*name="unmodelled".*ClusterPolicy/,
    );
    expect(junit).not.toMatch(/<testcase [^>]*\/>/);
    expect(
      sarif.results.map(({ ruleId, locations }: any) => [ruleId, locations[0].physicalLocation.region.startLine]),
    ).toEqual([
      ['inconclusive', 1],
      ['unmodelled', text.split('\n').indexOf('---') + 2],
    ]);
  });

  it("keeps users' text as text", () => {
    const hostile = withText(story, MARKUP);
    const { trace } = storm.failures[0]!;
    const failures = [{ trace: { ...trace, finding: hostile.finding }, path: MARKUP }];
    const { markdown, junit, sarif } = formats({ ...storm, failures }, [hostile]);
    for (const output of [markdown, junit, sarif.results[0].message.text]) expect(output).not.toMatch(/\u202e|\0/);

    expect(new Set(junit.match(/<[^\s>/]+/g))).toEqual(
      new Set(['<?xml', '<testsuites', '<testsuite', '<testcase', '<failure', '<skipped', '<system-out']),
    );
    expect(junit).not.toMatch(/onerror="|]]>|\uffff/);

    const prose = markdown
      .replace(/^(`{3,})\w+\n[^]*?\n\1$/gm, '')
      .replace(/\\.|(`+)(?!`).*?(?<!`)\1(?!`)/g, '')
      .replace(/<\/?(details|summary)>/g, '');
    expect(prose).toContain('onerror');
    expect(prose).not.toMatch(/[<>`$[]|@team|#1|:\/\/|\*\*b/);

    const labels = sequenceDiagram(hostile).flatMap((line) => /(?:: | as )(.*)/.exec(line)?.[1] ?? []);
    expect(labels.join('')).toContain('onerror');
    expect(labels.join('').replace(/<br\/>|#\d+;/g, '')).not.toMatch(/[<>#;:%$`{"]/);

    expect(sarif.results[0].message.text).toMatch(/\\\[a\\\]\(.*\{\{0\}\}/);
  });

  it('is chosen by --format, which leaves the exit status alone', async () => {
    const { file, out } = scratch();
    const run = (format: string) =>
      kubeweave([
        'check',
        file('web.yaml', STORM),
        ...ONE_SMALL_NODE,
        ...ONE_CALM_RUN,
        '--out',
        out,
        '--format',
        format,
      ]);
    expect(await run('junit')).toMatchObject({ status: 1, stdout: expect.stringMatching(/^<\?xml/) });
    expect((await run('sarif')).json()).toMatchObject({ version: '2.1.0' });
    const replay = (...flags: string[]) => kubeweave(['replay', `${out}/no-churn.json`, '--format', ...flags]);
    expect(await replay('markdown')).toMatchObject({ status: 1, stdout: expect.stringContaining('```mermaid') });
    expect(await replay('html')).toMatchObject({ status: 1, stdout: expect.stringMatching(/^<!doctype html>/) });
    expect(await replay('html', '--real')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('text or json'),
    });
  });
});

describe('Markdown', () => {
  it("fits a comment and Mermaid's limit, and says what it left out", () => {
    const steps = Array.from({ length: 300 }, (_, index) => ({
      ...story.steps[0]!,
      number: index + 1,
      text: 'word '.repeat(60),
    }));
    const long = { ...story, steps, passages: steps.map((step) => ({ step })) };
    const diagram = sequenceDiagram(long).join('\n');
    expect(diagram).toMatch(/steps 11-271, left out[^]*: 300\. /);
    expect(diagram.length).toBeLessThan(50_000);

    const stories = [long, ...Array<Story>(199).fill({ ...story, passages: [] })];
    const markdown = checkMarkdown({ ...storm, failures: stories.map(() => storm.failures[0]!) }, stories, false);
    expect(markdown.length).toBeLessThan(65_536);
    const cut = Number(/no room here for (\d+) more findings/.exec(markdown)?.[1]);
    expect(markdown.match(/^### ❌/gm)).toHaveLength(200 - cut);
  });
});
