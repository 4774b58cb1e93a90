import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import { kubeweave, scratch, web } from '../testing.ts';

const PASSWORD = `canary-"10.0.0.7"-${'x9'.repeat(90)}`;
const PIN = '4711';
/** It logs and copies the password. A crash between its writes leaves the Secret unfinished, and it dies after them. */
const CARELESS = `
  import * as k8s from '@kubernetes/client-node';
  const config = new k8s.KubeConfig();
  config.loadFromDefault();
  const core = config.makeApiClient(k8s.CoreV1Api);
  const [namespace, password] = ['default', ${JSON.stringify(PASSWORD)}];
  async function sync() {
    console.log('connecting with', password);
    await core.createNamespacedConfigMap({ namespace, body: { metadata: { name: 'db' }, data: { password } } }).catch(() => {});
    if ((await core.listNamespacedSecret({ namespace })).items.length > 0) return;
    const body = await core.createNamespacedSecret({ namespace, body: { metadata: { name: 'db' } } });
    body.data = { password: btoa(password), pin: btoa('${PIN}') };
    await core.replaceNamespacedSecret({ namespace, name: 'db', body });
    throw new Error('cannot write ' + JSON.stringify({ password, encoded: body.data.password }));
  }
  sync();
  setInterval(sync, 60_000);`;

describe("a Secret that the user's controller writes", () => {
  it('is in no output of any command', { timeout: 120_000 }, async () => {
    const { file, out } = scratch();
    const [input, controller] = [
      file('in.yaml', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } }),
      ['--controller', file('careless.mjs', CARELESS)],
    ];
    const page = file('check.html');
    const outputs: string[] = [];
    const run = async (...argv: string[]) => {
      const result = await kubeweave([...argv, ...controller]);
      outputs.push(result.stdout + result.stderr);
      return result;
    };
    const search = ['--runs', '30', '--faults', 'request-fails', '--workers', '1', '--nodes', '1', '--out', out];
    await run('check', input, ...search, '--format', 'sarif', '--report', `html=${page}`);
    outputs.push(readFileSync(page, 'utf8'));
    for (const trace of readdirSync(out).map((name) => join(out, name))) {
      outputs.push(readFileSync(trace, 'utf8'));
      for (const format of ['text', 'json', 'html'])
        expect((await run('replay', trace, '--verbose', '--format', format)).status).toBe(1);
    }
    const { items } = (await run('simulate', input, '--format', 'json')).json();
    await run('simulate', input, '--watch', 'secrets', '--format', 'json');

    const all = outputs.join('\n');
    expect(all).toMatch(/data.p\w+ of Secret db is unset, but set after/);
    expect(all).toContain('connecting with (hidden)');
    expect(all).toContain('cannot write {"password":"(hidden)","encoded":"(hidden)');
    expect(items.find(({ kind, data }) => kind === 'ConfigMap' && data?.password).data.password).toBe('(hidden)');
    for (const leak of ['canary', 'x9x9', btoa(PASSWORD).slice(0, 8), btoa(PIN)]) expect(all).not.toContain(leak);
  });
});

describe('replay', () => {
  it('runs only the controller that --controller names, which the Replay line carries', async () => {
    const { file, out, folder } = scratch();
    const controller = file('my controller.mjs', CARELESS);
    const argv = ['check', file('web.yaml', web()), '--runs', '1', '--out', out, '--controller', controller];
    const trace = join(out, 'no-crash.json');
    expect((await kubeweave(argv)).stdout).toContain(`replay ${trace} --controller '${relative('.', controller)}'`);
    expect((await kubeweave(['replay', trace, '--controller', controller])).status).toBe(1);

    const mark = join(folder, 'ran');
    file('my controller.mjs', `import fs from 'node:fs'; fs.writeFileSync(${JSON.stringify(mark)}, '');`);
    const refused = await kubeweave(['replay', trace]);
    expect(refused).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`--controller '${relative('.', controller)}'`),
    });
    expect(existsSync(mark)).toBe(false);
  });
});
