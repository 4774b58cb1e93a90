import { describe, expect, it } from 'vitest';
import { web } from '../../cli/testing.ts';
import { listObjects } from '../../model/apiserver/store.ts';
import { isReady } from '../../model/objects/pod.ts';
import { endRun } from '../../run/ending.ts';
import { modelLauncher } from '../../run/run.ts';
import { loadScenario } from '../load.ts';

async function atRest(objects: object[], ...lines: string[]) {
  const steps = lines.flatMap((line) => [{ do: 'settle' }, { do: line }]);
  const run = await modelLauncher()(loadScenario([{ objects }], { steps, faults: ['none'] }).scenario)();
  await endRun(run);
  const kinds = ['Node', 'Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet', 'ControllerRevision', 'Pod'];
  return JSON.parse(JSON.stringify(kinds.flatMap((kind) => listObjects(run.world.store, kind)))) as any[];
}

const podsIn = (objects: any[]) => objects.filter(({ kind }) => kind === 'Pod');
const readyIn = (objects: any[]) => podsIn(objects).filter(isReady).length;

async function dumpOf(workload: object, reason: string, failing = Infinity) {
  const objects = await atRest([workload]);
  for (const { status } of podsIn(objects).slice(0, failing)) {
    for (const condition of status.conditions)
      if (/^(Containers)?Ready$/.test(condition.type)) condition.status = 'False';
    status.containerStatuses = [{ name: 'main', ready: false, restartCount: 9, state: { waiting: { reason } } }];
  }
  return objects;
}

const { selector, template } = web().spec;
const workloads = {
  deploy: web(2),
  sts: { ...web(), kind: 'StatefulSet', spec: { replicas: 2, selector, template, podManagementPolicy: 'Parallel' } },
  ds: { ...web(), kind: 'DaemonSet', spec: { selector, template } },
};

describe.each(['CrashLoopBackOff', 'ImagePullBackOff'])("a dump's pods in %s", (reason) => {
  it.each(Object.entries(workloads))('stay so in a %s, until its template changes', async (kind, workload) => {
    const dump = await dumpOf(workload, reason);
    expect(readyIn(await atRest(dump))).toBe(0);
    const replaced = await atRest(dump, 'delete pods -l app=web');
    expect([podsIn(replaced).length, readyIn(replaced)]).toEqual([podsIn(dump).length, 0]);
    expect(readyIn(await atRest(dump, `set image ${kind}/web main=app:2`))).toBe(podsIn(dump).length);
  });

  it('are replaced by sound ones where another pod of the template is ready', async () => {
    const dump = await dumpOf(workloads.deploy, reason, 1);
    expect(readyIn(await atRest(dump))).toBe(1);
    expect(readyIn(await atRest(dump, 'delete pods -l app=web'))).toBe(2);
  });
});
