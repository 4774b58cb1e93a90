// The loss of every pod at one instant, which shows what can start only while something else is already running.
import { getObject, listObjects } from '../../apiserver/store.ts';
import { send } from '../../client/cluster.ts';
import { keyOf } from '../../objects/meta.ts';
import { isMirror, isTerminal, type Pod } from '../../objects/pod.ts';
import { inFocus } from '../focus.ts';
import { cutPower, restorePower } from '../machines.ts';
import { machineOf, type World } from '../world.ts';
import type { Fault } from './fault.ts';
import { MACHINE, usableNodes } from './nodes.ts';

const LOST = {
  status: { phase: 'Failed', conditions: [{ type: 'DisruptionTarget', status: 'True', reason: 'DeletionByPodGC' }] },
};

function podsLost(world: World): Pod[] {
  return listObjects(world.store, 'Pod').filter(
    (pod) => machineOf(world, pod)?.poweredOn && !isTerminal(pod) && !isMirror(pod),
  );
}

export const clusterRestart: Fault<'cluster-restart'> = {
  id: 'cluster-restart',
  summary: 'Every pod is lost at once, as after a power cut, and the whole cluster starts from cold.',
  explanation:
    'Every machine loses its containers and starts again, and the pods that were bound are removed, as they are when ' +
    'nodes come back as new ones or after a long outage. Their controllers must make them again, while no webhook or ' +
    'other workload is up yet. The control plane and its store survive.',
  strikes: 'cluster',
  breaks: ['nodes-stay-up'],
  options: (world) =>
    world.unhealed.length === 0 && usableNodes(world).length > 0 && podsLost(world).some((pod) => inFocus(world, pod))
      ? [{ actor: MACHINE, verb: 'cluster-restart' }]
      : [],
  inject(world) {
    const pods = podsLost(world);
    const machines = [...world.machines.values()].filter(
      ({ name, poweredOn }) => poweredOn && getObject(world.store, 'Node', name),
    );
    for (const machine of machines) cutPower(world, machine);
    for (const pod of pods) {
      const target = { kind: 'Pod', key: keyOf(pod) };
      // As PodGC does with the pods of a node that is gone, so that a Job counts them.
      send(world, MACHINE, { verb: 'patch', ...target, subresource: 'status', patchType: 'strategic', patch: LOST });
      send(world, MACHINE, { verb: 'delete', ...target, options: { gracePeriodSeconds: 0 } });
    }
    for (const machine of machines) restorePower(world, machine);
  },
};
