// The real kubectl and Helm against `kubeweave serve`.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../cli/testing.ts';
import { start } from './testing.ts';

const PATH = [process.env.KUBEWEAVE_BIN, process.env.PATH].filter(Boolean).join(delimiter);

async function served() {
  const { folder } = scratch();
  const KUBECONFIG = join(folder, 'kubeconfig');
  const server = start(['serve', '--kubeconfig', KUBECONFIG]);
  await once(server.child.stdout, 'data');
  const run = (line, wanted = 0) => {
    const [program, ...args] = line.split(' ');
    const { status, stdout, stderr } = spawnSync(program, args, {
      env: { PATH, HOME: folder, KUBECONFIG },
      encoding: 'utf8',
    });
    expect(status, `${line}\n${stderr}`).toBe(wanted);
    return stdout + stderr;
  };
  return { run, server, KUBECONFIG };
}

test('kubectl applies, follows a rollout and drains', async () => {
  const { run, server, KUBECONFIG } = await served();
  run('kubectl apply -f examples/shop.yaml');
  run('kubectl set image deploy/frontend frontend=frontend:2');
  expect(run('kubectl rollout status deploy/frontend --timeout 60s')).toContain('successfully rolled out');
  expect(run('kubectl drain node-1 --ignore-daemonsets --timeout 60s')).toMatch(/evicted[^]*node-1 drained/);
  expect(run('kubectl get pods --field-selector spec.nodeName=node-1')).toContain('No resources');

  run('kubectl create pdb frontend --selector app=frontend --min-available 3');
  expect(run('kubectl drain node-2 --ignore-daemonsets --timeout 2s', 1)).toContain('disruption budget');

  expect((await start(['serve', '--kubeconfig', KUBECONFIG]).done).stderr).toContain('serves a cluster through it');
  run('kubectl config set-context --current --namespace kube-system');
  server.child.kill('SIGINT');
  expect((await server.done).status).toBe(0);
  expect(existsSync(KUBECONFIG)).toBe(false);
});

test('Helm installs, upgrades, rolls back and uninstalls, and waits for each', async () => {
  const { run } = await served();
  const flags = '-n shop --wait --timeout 60s';
  run(`helm install shop examples/charts/shop-1 --create-namespace ${flags}`);
  expect(run('kubectl get deploy -n shop')).toContain('3/3');
  expect(run('helm upgrade shop examples/charts/shop-2 -n shop --timeout 2s', 1)).toContain('pre-upgrade hooks failed');
  run(`helm upgrade shop examples/charts/shop-2 -f examples/charts/fixed.yaml ${flags}`);
  run(`helm rollback shop 1 ${flags}`);
  run(`helm uninstall shop ${flags}`);
  run('kubectl delete namespace shop --timeout 60s');
});
