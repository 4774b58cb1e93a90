// The built binary when its machine lets it down. Linux only: /dev/full, and `ulimit -f` for a disk that fills up.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { kubeweave, ONE_CALM_RUN, ONE_SMALL_NODE, scratch, STORM, web } from '../cli/testing.ts';
import { FAST_CLOCK, preload, start } from './testing.ts';

function setUp(object: object = STORM) {
  const { folder, file, out } = scratch();
  const check = ['check', file('web.yaml', object), ...ONE_SMALL_NODE];
  return { folder, file, out, check, place: { cwd: folder, env: { TMPDIR: folder } } };
}

const replays = async (path: string) => (await kubeweave(['replay', path])).status === 1;
const REPLAY = 'Replay: kubeweave replay .kubeweave/no-churn.json';
const ENDLESS = ['--faults', 'none', '--runs', '100000000'];

describe('a full disk', { timeout: 120_000 }, () => {
  it('prints a trace that fits nowhere, and leaves no part of it behind', async () => {
    const { check, place, file, folder } = setUp();
    const shell = 'ulimit -f 1; exec "$@"';
    const { status, stdout, stderr } = await start([...check, ...ONE_CALM_RUN], { ...place, shell }).done;
    expect([status, stdout]).toEqual([1, expect.stringContaining('replaces pods without end')]);
    expect(stderr).toContain('cannot save .kubeweave/no-churn.json: file too large');
    expect(readdirSync(folder, { recursive: true }).sort()).toEqual(['.kubeweave', 'web.yaml']);
    expect(await replays(file('printed.json', stderr.slice(stderr.indexOf('{'))))).toBe(true);
  });

  it('under standard output leaves the findings on standard error', async () => {
    const { check, place } = setUp();
    const { status, stderr } = await start([...check, ...ONE_CALM_RUN], { ...place, shell: 'exec "$@" >/dev/full' })
      .done;
    expect(status).toBe(1);
    expect(stderr).toContain('cannot write to standard output: no space left on device');
    expect(stderr).toContain(REPLAY);
  });

  it('is no pass when it takes only the start of a report', async () => {
    const { check, place } = setUp(web());
    const shell = 'ulimit -f 1; exec "$@" >report';
    const { status, stderr } = await start([...check, ...ONE_CALM_RUN, '--format', 'sarif'], { ...place, shell }).done;
    expect([status, stderr]).toEqual([3, expect.stringContaining('cannot write to standard output: file too large')]);
  });
});

describe('a closed pipe', { timeout: 120_000 }, () => {
  it('leaves the findings on standard error', async () => {
    const { check, place } = setUp();
    const { child, done } = start([...check, ...ONE_CALM_RUN], place);
    child.stdout.destroy();
    expect(await done).toMatchObject({ status: 1, stderr: expect.stringContaining(REPLAY) });
  });

  it("fails a shard, and says where the shard's result is", async () => {
    const { check, place, out } = setUp();
    const { child, done } = start([...check, ...ONE_CALM_RUN, '--shard', '1/1', '--defer-verdict'], place);
    child.stdout.destroy();
    const { status, stderr } = await done;
    expect(status).toBe(3);
    expect((await kubeweave(['merge', /saved as (\S+)/.exec(stderr)![1]!, '--out', out])).status).toBe(1);
  });
});

describe('a worker thread', { timeout: 120_000 }, () => {
  const inWorker = (code: string) =>
    preload(`import { isMainThread } from 'node:worker_threads'; if (!isMainThread) { ${code} }`);

  it.each([
    ['is killed as it starts', 'process.exit(9)', /ended \(.*9/],
    ['runs out of memory', 'for (const all = []; ; ) all.push(Array(1e5).fill(1))', /ended \(.*out of memory/],
  ])('that %s does not end the check', async (_how, code, message) => {
    const { check, place, folder } = setUp();
    const node = ['--max-old-space-size=128', ...inWorker(code)];
    const { child, done, says } = start([...check, ...ENDLESS, '--workers', '2'], { ...place, node });
    await Promise.all([says('a worker thread ended'), says('Found no-churn')]);
    child.kill('SIGINT');
    expect(await done).toMatchObject({
      status: 1,
      stdout: expect.stringContaining(REPLAY),
      stderr: expect.stringMatching(message),
    });
    expect(readdirSync(join(folder, '.kubeweave'))).toEqual(['no-churn.json']);
  });

  it('that dies with batches in hand changes no result', async () => {
    const { place } = setUp();
    const argv = ['check', '--bug', 'tombstone-ignored', '--runs', '3000', '--format', 'json', '--workers'];
    // Its second answer is never sent.
    const dies = `const send = MessagePort.prototype.postMessage; let answers = 0;
      MessagePort.prototype.postMessage = function (message, ...rest) {
        if (message?.result?.length && ++answers === 2) process.exit(9);
        return send.call(this, message, ...rest);
      };`;
    const alone = await start([...argv, '1'], place).done;
    const helped = await start([...argv, '2'], { ...place, node: inWorker(dies) }).done;
    expect(helped.stderr).toContain('a worker thread ended');
    expect(JSON.parse(helped.stdout)).toEqual({ ...JSON.parse(alone.stdout), elapsedMs: expect.any(Number) });
  });
});

describe('the process', { timeout: 120_000 }, () => {
  const leak = preload('const all = []; setInterval(() => all.push(Array(4e5).fill(1)), 1).unref()');
  const node = ['--max-old-space-size=128', ...leak];

  it.each([
    [STORM, 1, REPLAY],
    [web(), 3, ''],
  ])('stops before its heap is full (%#)', async (object, status, told) => {
    const { check, place } = setUp(object);
    const result = await start([...check, ...ENDLESS, '--workers', '1'], { ...place, node }).done;
    expect(result).toMatchObject({ status, stdout: expect.stringContaining(told) });
    expect(result.stderr).toMatch(/out of memory.*max-old-space-size/);
    expect(result.stderr).not.toContain('bug');
  });

  it('leaves its findings behind when it is killed', async () => {
    const { check, place, folder } = setUp();
    const { child, done, says } = start([...check, ...ENDLESS, '--workers', '1'], { ...place, node: FAST_CLOCK });
    await says('its trace is .kubeweave/no-churn.unshrunk.json');
    child.kill('SIGKILL');
    await done;
    expect(await replays(join(folder, '.kubeweave/no-churn.unshrunk.json'))).toBe(true);
  });

  it('leaves them in its log when it is a shard', async () => {
    const { check, place, file, out } = setUp();
    const argv = [...check, ...ENDLESS, '--workers', '1', '--shard', '1/2'];
    const { child, done, says } = start(argv, { ...place, node: FAST_CLOCK });
    await says('kubeweave-shard:');
    child.kill('SIGKILL');
    const merged = await kubeweave(['merge', file('log', (await done).stderr), '--out', out]);
    expect(merged).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/1 of 2 is interrupted[^]*2 of 2 is missing/),
    });
    expect(await replays(join(out, 'no-churn.json'))).toBe(true);
  });
});
