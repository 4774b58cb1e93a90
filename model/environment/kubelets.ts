// The kubelets of a scenario, tied to their machines.
import type { Component } from '../client/controller.ts';
import { kubelet, type KubeletPolicies } from '../kubelet/kubelet.ts';
import { kubeletConfig } from '../kubelet/settings.ts';
import { hasShutDown } from '../kubelet/shutdown.ts';
import { isKind } from '../objects/kinds.ts';
import type { ApiObject } from '../objects/meta.ts';
import type { Settings } from '../objects/settings.ts';
import { endShutdown } from './machines.ts';
import type { World } from './world.ts';

/** A pod that a dump shows running proves that its cluster allows its sysctls. */
function sysctlsInUse(objects: readonly ApiObject[]): string[] {
  return objects.flatMap((object) =>
    isKind(object, 'Pod') && object.status?.phase === 'Running'
      ? (object.spec.securityContext?.sysctls?.map(({ name }) => name) ?? [])
      : [],
  );
}

export function kubelets(
  policies: KubeletPolicies,
  {
    settings,
    kinds,
    objects,
  }: Readonly<{ settings: Settings; kinds: readonly string[]; objects: readonly ApiObject[] }>,
): (node: string) => Component {
  return kubelet(kubeletConfig(policies, settings, sysctlsInUse(objects)), kinds, (cluster, memory) => {
    if (hasShutDown(memory, cluster.now)) endShutdown(cluster as World, memory.machine);
  });
}
