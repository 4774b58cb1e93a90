// Labels a pod with the zone and region of its node. Upstream: plugin/pkg/admission/podtopologylabels.
import { fill, withFields } from '../../objects/edit.ts';
import type { Labels } from '../../objects/meta.ts';
import type { Pod } from '../../objects/pod.ts';
import type { ApiServer } from '../server.ts';
import { getObject } from '../store.ts';
import type { AdmissionPlugin } from './plugin.ts';

/** Undefined if there are none to copy. */
export function topologyLabelsOf({ store, config }: ApiServer, node: string | undefined): Labels | undefined {
  const { topologyLabels } = config.policies.apiServer;
  if (topologyLabels.length === 0) return undefined;
  const labels = Object.entries(getObject(store, 'Node', node)?.metadata.labels ?? {});
  const copied = labels.filter(([key]) => topologyLabels.includes(key));
  return copied.length > 0 ? Object.fromEntries(copied) : undefined;
}

/** For a pod that names its node from the start. Any other gets them with its binding. */
export const podTopologyLabels: AdmissionPlugin = {
  name: 'PodTopologyLabels',
  kinds: ['Pod'],
  verbs: ['create'],
  mutate(pod, _previous, server) {
    const labels = topologyLabelsOf(server, (pod as Pod).spec?.nodeName);
    return labels
      ? { ...pod, metadata: withFields(pod.metadata, { labels: fill(pod.metadata.labels ?? {}, labels) }) }
      : pod;
  },
};
