// The page in a real browser: `npm run test:browser`. It needs Chromium on PATH, or named by KUBEWEAVE_BROWSER.
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { checkLoaded } from '../../check/check.ts';
import { launcherFor } from '../../check/launcher.ts';
import { packagePath } from '../../cli/package.ts';
import { kubeweave, scratch, web } from '../../cli/testing.ts';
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

async function open(trace: Trace, options: BrowserContextOptions = {}) {
  const { story, html } = await tracePage(trace, packagePath, { launcher: await launcherFor(trace.scenario) });
  return { story, ...(await visit(html, options)) };
}

/** The test fails if the page logs an error, a CSP violation among them, or asks for anything. */
async function visit(html: string, options: BrowserContextOptions = {}) {
  const url = pathToFileURL(scratch().file('trace.html', html)).href;
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, offline: true, ...options });
  const problems: string[] = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => problems.push(message.text()));
  page.on('request', (request) => request.url().startsWith(url) || problems.push(request.url()));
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
  const hash = () => page.evaluate('location.hash');
  return { page, html, url, problems, text, press, hash };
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
    await page.click('.theme');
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

describe("the page, for a pull request's reader", { timeout: 300_000 }, () => {
  it('has an address that follows the step, which a reload, Back and the clipboard keep', async () => {
    const { page, story, url, text, press, hash } = await open(saved('eviction-storm'), {
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    const heading = () => text('#step h2');
    const row = page.locator('.row.step:not(.start)').filter({ hasText: 'binds' }).last();
    const clicked = Number(await row.locator('.number').innerText());
    await row.click();
    expect(await hash()).toBe(`#step=${clicked}`);
    await page.reload();
    expect(await heading()).toContain(`Step ${clicked} of ${story.steps.length}`);

    await page.goto(`${url}#step=20`);
    await expect.poll(heading).toContain('Step 20 of');
    await press('ArrowRight', 'ArrowRight');
    expect(await hash()).toBe('#step=22');
    await page.click('#copy');
    await expect.poll(() => page.evaluate('navigator.clipboard.readText()')).toBe(`${url}#step=22`);
    for (const step of [20, clicked]) {
      await page.goBack();
      await expect.poll(heading).toContain(`Step ${step} of`);
    }
    await page.goForward();
    await expect.poll(heading).toContain('Step 20 of');
  });

  it('keeps its keys after a click on the slider or a button', async () => {
    const { page, text, press, hash } = await open(saved('eviction-storm'));
    const step = async () => Number(/step (\d+)/i.exec(await text('#step h2'))![1]);
    await page.click('#unfold');
    await page.click('#slider');
    const middle = await step();
    expect(await hash()).toBe(`#step=${middle}`);
    await press('ArrowDown', 'ArrowDown', 'ArrowDown');
    expect(await step()).toBeGreaterThan(middle);
    await page.click('#failure');
    await press('Home');
    await page.click('#forth');
    // It folds or unfolds, and does not press the button again.
    await press('Enter');
    expect(await hash()).not.toBe('#step=2');
    await page.focus('#slider');
    await press('End', 'ArrowUp', 'ArrowUp');
    expect(await step()).toBeLessThan(Number(await page.getAttribute('#slider', 'max')));
  });

  it.each(['eviction-storm', 'assumed-pod-expiry'])('shows what each step of %s changes at 1280x720', async (name) => {
    const { page, press } = await open(saved(name), { viewport: { width: 1280, height: 720 } });
    await press('Home');
    for (let step = 1; step <= 7; step++) {
      await press('ArrowRight');
      const box = (await page.locator('#diff').boundingBox())!;
      expect(box.y + box.height).toBeLessThan(720);
    }
    await press('n');
    expect((await page.locator('.node').first().boundingBox())!.y).toBeLessThan(700);
    const scrolled = () => page.evaluate<number>('document.getElementById("inspector").scrollTop');
    const before = await scrolled();
    await press('Shift+ArrowUp');
    expect(await scrolled()).toBeLessThan(before);
  });

  it('says what a restarted component now holds', async () => {
    const { page, story, url, text } = await open(saved('restart-counts-finished-pods'));
    const { number } = story.steps.find(({ facts }) => facts.some(({ type }) => type === 'started'))!;
    await page.goto(`${url}#step=${number}`);
    await expect.poll(() => text('#diff')).toContain('lists again');
    expect(await text('#diff')).not.toContain('No object');
  });

  it('says which kubelet is stale, and names the pods on each node', async () => {
    const { page, story, url, text } = await open(saved('eviction-storm'));
    const { number, text: told } = story.steps.find((step) => step.text.startsWith('binds'))!;
    const [, pod, node] = /^binds (\S+) to ([\w-]+)/.exec(told)!;
    await page.goto(`${url}#step=${number}`);
    await expect.poll(() => text('#views')).toContain(`stale on ${node}: not seen yet`);
    expect(await text('#views thead')).toContain(`behind on ${node}`);
    expect(await text('.node .pods')).toContain(`${pod} (only store and scheduler)`);
  });

  it('hides no column on a phone', async () => {
    const { page } = await open(saved('assumed-pod-expiry'), { viewport: { width: 360, height: 700 } });
    const cells = await page.locator('#views td:visible').all();
    expect(cells.length).toBeGreaterThan(3);
    for (const cell of cells) {
      const { x, width } = (await cell.boundingBox())!;
      expect(x + width).toBeLessThanOrEqual(360);
    }
    const label = 'getComputedStyle(document.querySelector("td.stale.witness"), "::before").content';
    expect(await page.evaluate(label)).toBe('"scheduler"');
  });
});

describe("a check's page", { timeout: 300_000 }, () => {
  const selector = { app: 'web' };
  const service = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'web' },
    spec: { selector, ports: [{ port: 80 }] },
  };
  const spec = { minAvailable: 1, selector: { matchLabels: selector } };
  const budget = { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: { name: 'web' }, spec };
  const check = (name: string, ...objects: object[]) => {
    const { file, out } = scratch();
    const flags = ['--faults', 'drain,node-pressure', '--runs', '30', '--workers', '1', '--out', out];
    return kubeweave(['check', file(name, ...objects), ...flags, '--format', 'html']);
  };

  it('has the availability, the coverage, and each finding with its trace', async () => {
    const tolerant = web(1, { tolerations: [{ operator: 'Exists' }] });
    const { status, stdout } = await check('<img src=x>.yaml', tolerant, service, budget);
    expect(status).toBe(1);
    const { page, text, press, hash } = await visit(stdout);
    expect(await text('h1')).toContain('2 violations');
    expect(await text('#availability tbody')).toMatch(/^web 1 .*never ends/);
    expect(await text('#coverage tbody')).toMatch(/Deployment web .*drain/);
    expect(await text('#findings')).toContain('<img src=x>.yaml:');
    expect(await page.locator('img').count()).toBe(0);

    const headlines = await page.locator('#findings h3').allInnerTexts();
    for (const number of [1, 2]) {
      await page.click(`#open-${number}`);
      await page.waitForSelector('#canvas');
      expect(headlines[number - 1]).toContain(await text('h1:visible'));
      await press('Home', 'ArrowRight');
      expect(await hash()).toBe(`#finding=${number}&step=1`);
      await page.reload();
      expect(await text('#step h2')).toContain('Step 1 of');
      await page.click('#up');
      await expect.poll(() => page.locator('#overview').isVisible()).toBe(true);
    }
    await page.goBack();
    await expect.poll(() => text('#step h2')).toContain('Step 1 of');
  });

  it('tells a pass and a refusal, without a script and on a phone', async () => {
    const options = { javaScriptEnabled: false, viewport: { width: 360, height: 700 } };
    const passed = await visit((await check('web.yaml', web(2), service)).stdout, options);
    expect(await passed.text('h1')).toContain('No violation found');
    expect((await passed.page.locator('#overview').boundingBox())!.width).toBeLessThanOrEqual(360);
    const refused = await visit((await check('web.yaml', web(-1))).stdout);
    expect(await refused.text('#errors')).toContain('web.yaml:1: Deployment web: spec.replicas');
  });
});
