import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { findBinary } from './control-plane-binaries.ts';

const scratch = mkdtempSync(join(tmpdir(), 'kubeweave-test-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const [older, newer] = ['1.25', '1.34'].map((release) => {
  const folder = join(scratch, release);
  mkdirSync(folder);
  writeFileSync(join(folder, 'kube-apiserver'), `#!/bin/sh\necho Kubernetes v${release}.3\n`, { mode: 0o755 });
  return folder;
});

test('among several folders, the one of the wanted release is used', async () => {
  expect(await findBinary('kube-apiserver', '1.34', [older, newer].join(delimiter))).toBe(
    join(newer, 'kube-apiserver'),
  );
});

test('a binary of another release is refused', async () => {
  await expect(findBinary('kube-apiserver', '1.34', older)).rejects.toThrow('is Kubernetes 1.25, not 1.34');
});

test('a missing binary is reported with the command that installs it', async () => {
  await expect(findBinary('etcd', '1.25', older)).rejects.toThrow(
    /etcd is not in .*micromamba create .*kubernetes-server=1\.25/s,
  );
});
