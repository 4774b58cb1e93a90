// The page in a real browser: `npm run test:browser`. It needs Chromium on PATH, or named by KUBEWEAVE_BROWSER.
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { checkLoaded } from '../../check/check.ts';
import { launcherFor } from '../../check/launcher.ts';
import { packagePath } from '../../cli/package.ts';
import { scratch, web } from '../../cli/testing.ts';
import { loadScenario } from '../../manifests/load.ts';
import { parseTrace } from '../../traces/read-trace.ts';
import type { Trace } from '../../traces/trace.ts';
import { incident, MARKUP, reportOn } from '../testing.ts';
import { tracePage } from './index.ts';

const QUIET = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((each) => `--disable-${each}`);

function findBrowser(): string {
  const candidates = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)));
  const found = process.env.KUBEWEAVE_BROWSER ?? candidates.find((path) => existsSync(path));
  if (!found) throw new Error('no chromium on PATH: install it, or set KUBEWEAVE_BROWSER');
  return found;
}

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: findBrowser(), args: [...QUIET, '--no-first-run'] });
});
afterAll(() => browser.close());

const saved = (name: string) => parseTrace(readFileSync(packagePath(`traces/saved/${name}.json`), 'utf8'), name);

/** The test fails if the page logs an error, a CSP violation among them, or asks for anything. */
async function open(trace: Trace, options: BrowserContextOptions = {}) {
  const { story, html } = await tracePage(trace, packagePath, { launcher: await launcherFor(trace.scenario) });
  const url = pathToFileURL(scratch().file('trace.html', html)).href;
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, offline: true, ...options });
  const problems: string[] = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => problems.push(message.text()));
  page.on('request', (request) => request.url() === url || problems.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(problems).toEqual([]);
  });
  await page.goto(url);
  const text = async (selector: string) =>
    (await page.locator(selector).allInnerTexts()).join('\n').replace(/\s+/g, ' ');
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  return { page, story, html, url, problems, text, press };
}

/** The functions and blocks that one key press runs, as V8 counts them, and the size of the document after it. */
async function workOf(page: Page, key: string) {
  const session = await page.context().newCDPSession(page);
  await session.send('Profiler.enable');
  await session.send('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  await page.reload();
  await page.keyboard.press('a');
  await page.keyboard.press('End');
  await page.evaluate('new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))');
  await session.send('Profiler.takePreciseCoverage');
  await page.keyboard.press(key);
  const { result } = await session.send('Profiler.takePreciseCoverage');
  const ranges = result
    .filter(({ url }) => url.startsWith('file:'))
    .flatMap(({ functions }) => functions.flatMap((each) => each.ranges));
  return {
    blocks: ranges.reduce((sum, { count }) => sum + count, 0),
    rows: await page.locator('.row').count(),
    elements: await page.locator('*').count(),
  };
}

describe('the page', { timeout: 300_000 }, () => {
  it("opens on a race's failing step, with the stale view and the counts that differ", async () => {
    const { page, story, text, press } = await open(saved('assumed-pod-expiry'));
    expect(await text('h1')).toBe(story.headline);
    expect(await text('.card')).toMatch(/Who held a stale view At step \d+ the scheduler's Pod watch/);
    expect(await text('.row.failing[aria-selected=true]')).toContain(`✗ ${story.failingStep}`);
    expect(await text('td.stale.witness')).toBe('stale: Pending, no node');
    expect(await text('.node')).toMatch(/store web-(.) 1 of 1 scheduler web-(?!\1). 1 of 1, differs kubelet/);

    await page.click('td.stale.witness button');
    expect(await text('#unseen')).toMatch(/scheduler has not seen of Pod web-.*spec\.nodeName: node-/);

    await page.locator('.row', { hasText: 'binds' }).first().click();
    expect(await text('#step')).toMatch(/bind Pod web-. → 201/);
    expect(await text('#diff ins')).toContain('node-');
    await press('Home');
    expect(await text('#step')).toContain('Before step 1');
    expect(await page.locator('.block').count()).toBe(0);
  });

  it('draws a request towards the API server, and an event away from it', async () => {
    const { page } = await open(saved('assumed-pod-expiry'));
    const server = (await page.locator('.lifeline.server').boundingBox())!;
    for (const [type, rightward] of [
      ['request', false],
      ['event', true],
    ] as const) {
      const arrow = page.locator(`.row .arrow.${type}`).first();
      expect(Math.abs((await arrow.boundingBox())!.x - server.x)).toBeLessThan(10);
      expect((await arrow.getAttribute('class'))!.includes('rightward')).toBe(rightward);
    }
  });

  it("marks a livelock's lap, and unfolds by keyboard", async () => {
    const { page, story, url, text, press } = await open(saved('eviction-storm'));
    const { from, to } = story.lap!;
    expect(await text('.row.lap, .row.end')).toBe(
      `Steps ${from}–${to} repeat without end ↻ and again from step ${from}`,
    );
    expect(await text('.card.good')).toContain(story.field!.path);

    await press('Home', 'ArrowDown');
    const chosen = page.locator('[aria-selected=true]');
    while (!(await chosen.innerText()).includes('▸')) await press('ArrowDown');
    expect(await page.locator('.routine').count()).toBe(0);
    await press('Enter', 'ArrowDown');
    expect(await chosen.getAttribute('class')).toContain('routine');
    await press('Enter');
    expect(await page.locator('.routine').count()).toBe(0);

    await press('Home');
    for (const { number, actor, text: told } of story.steps.slice(0, 12)) {
      await press('ArrowRight');
      expect(await text('#step .told')).toBe(`${actor} ${told}`);
      expect(await chosen.locator('.number').innerText()).toContain(String(number));
    }
    await page.goto(`${url}#step=${from}`);
    await expect.poll(() => text('#step h2')).toContain(`Step ${from} of ${to} in the loop`);
  });

  it('shows a stuck rollout at rest, also in a narrow window and in the dark', async () => {
    const { failures } = await reportOn([incident('antiaffinity-rollout-deadlock')], { faults: ['rollout'] });
    const { page, text } = await open(failures[0]!.trace, {
      viewport: { width: 380, height: 700 },
      colorScheme: 'dark',
    });
    expect(await text('#step')).toContain('The cluster is now at rest');
    expect(await text('#views')).toContain('Pending, no node');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(380);
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    expect(await background()).toBe('rgb(14, 17, 22)');
    await page.click('#theme');
    expect(await background()).toBe('rgb(246, 247, 249)');
  });

  it("gives a user's controller a lane and a view, and its custom resource a row", async () => {
    const controller = scratch().file(
      'controller.ts',
      `import { defineController } from 'kubeweave';
      export default defineController({ for: 'Note', async reconcile(key, client) {
        const metadata = { name: key.name, namespace: key.namespace };
        await client.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata }).catch(() => {});
      } });`,
    );
    const options = { controller, faults: ['request-fails'], failFast: true, workers: 1 };
    const { traces } = await checkLoaded(loadScenario([packagePath('hosts/testdata/notes.yaml')], options));
    const { page, text } = await open(traces[0]!);
    expect(await text('#lanes')).toContain('controller');
    expect(await text('#views th.witness')).toContain('controller');
    expect(await text('#views tbody')).toMatch(/Note a/);
    expect(await page.locator('.arrow.failed').count()).toBeGreaterThan(0);
    expect(await page.locator('#counts').isVisible()).toBe(false);
  });

  it("shows a manifest's markup as text, and runs no script but its own", async () => {
    const markup = MARKUP.split('\n')[0]!;
    const workload = web(2, { nodeName: 'node-1' });
    Object.assign(workload.spec.template.metadata, { annotations: { note: markup } });
    const { failures } = await reportOn([{ objects: [workload] }], { runs: 1, nodes: 1, nodeSize: 'cpu=1' });
    const { page, text, problems } = await open(failures[0]!.trace);
    await page.locator('.row', { hasText: 'creates pod' }).first().click();
    expect(await text('#diff')).toContain(`metadata.annotations.note: ${markup}`);
    expect(await page.locator('img').count()).toBe(0);

    await expect(page.addScriptTag({ content: 'document.title = "changed"' })).rejects.toThrow();
    expect(await page.title()).toContain('no-churn');
    problems.length = 0;
  });

  it('does as little for a key press on 10,000 steps as on 1,000', async () => {
    const measure = async (replicas: number) => {
      const never = { ...web(1), metadata: { name: 'never' } };
      const labels = { app: 'never' };
      const metadata = { labels, annotations: { 'kubeweave/run': 'never-ready' } };
      never.spec = { ...never.spec, selector: { matchLabels: labels }, template: { ...never.spec.template, metadata } };
      const { failures } = await reportOn([{ objects: [web(replicas), never] }], { runs: 1, faults: ['none'] });
      const { page, story, html, text } = await open(failures[0]!.trace);
      const work = await workOf(page, 'ArrowLeft');
      expect(await text('#step h2')).toContain(`Step ${story.steps.length - 1} of`);
      await page.fill('#find', 'pod never');
      expect(await page.locator('#views tbody tr').count()).toBe(1);
      return { ...work, steps: story.steps.length, bytes: html.length };
    };
    const [small, large] = [await measure(50), await measure(550)];
    console.log('One key press:', { small, large });
    expect(small.steps).toBeLessThan(1500);
    expect(large.steps).toBeGreaterThan(10_000);
    expect(large.rows).toBeLessThan(30);
    expect(large.elements).toBeLessThan(600);
    expect(small.blocks).toBeGreaterThan(100);
    expect(large.blocks).toBeLessThan(1.5 * small.blocks);
    expect(large.bytes / large.steps).toBeLessThan(500);
  });
});
