// Runs the command line in this process.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { main } from './program.ts';

/** `stdout` and `stderr` of `io` add traits to those of a pipe. */
export async function kubeweave(argv: string[], io: any = {}) {
  const written = { stdout: '', stderr: '' };
  const output = (name: 'stdout' | 'stderr') => ({
    write: (text: string) => void (written[name] += text),
    color: false,
    columns: undefined,
    ...io[name],
  });
  const status = await main(argv, {
    debug: false,
    catchInterrupt: () => new AbortController().signal,
    ...io,
    stdout: output('stdout'),
    stderr: output('stderr'),
  });
  return { status, ...written, json: () => JSON.parse(written.stdout) };
}

/** A folder that lasts as long as the test. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'kubeweave-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const file = (name: string, ...documents: (string | object)[]) => {
    const texts = documents.map((each) => (typeof each === 'string' ? each : JSON.stringify(each)));
    writeFileSync(join(folder, name), texts.join('\n---\n'));
    return join(folder, name);
  };
  return { folder, file, out: join(folder, 'out') };
}

export function web(replicas = 1, pod: object = {}, annotations: object = {}) {
  const labels = { app: 'web' };
  const containers = [{ name: 'main', image: 'app:1', resources: { requests: { cpu: '1' } } }];
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', annotations },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers, ...pod } },
    },
  };
}

/** With these flags, `STORM` fails `no-churn` in its first run: the kubelet has room for one of its two pods. */
export const STORM = web(2, { nodeName: 'node-1' });
export const ONE_SMALL_NODE = ['--nodes', '1', '--node-size', 'cpu=1'];
export const ONE_CALM_RUN = ['--runs', '1', '--faults', 'none'];
