// A controller may answer the loss of its watches by failing its liveness probe, so that the kubelet restarts it.
import { allObjects, type Scenario } from '../../model/environment/scenario.ts';
import { podTemplateOf } from '../../model/objects/kinds.ts';
import type { HostedProcess } from '../host.ts';

const USUAL_PATHS = ['/healthz', '/livez', '/health'];

/** The input seldom has the controller's own Deployment. */
function pathsIn(scenario: Scenario): Set<string> {
  const containers = allObjects(scenario).flatMap((object) => podTemplateOf(object)?.spec?.containers ?? []);
  const gets = containers.map(({ livenessProbe }) => livenessProbe?.httpGet as { path?: string } | undefined);
  return new Set([...gets.flatMap((get) => get?.path ?? []), ...USUAL_PATHS]);
}

export async function failsLivenessProbe(process: HostedProcess, scenario: Scenario): Promise<boolean> {
  let hasFailed = false;
  const answered = (code: number): void => void (hasFailed ||= code >= 500);
  for (const port of process.ports) {
    for (const path of pathsIn(scenario))
      await process.deliver(() => process.request(port, { method: 'GET', path, headers: {}, text: '' }, answered));
  }
  return hasFailed;
}
