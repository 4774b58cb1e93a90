// Refuses a pod that breaks the level that its namespace enforces. Upstream: pod-security-admission/admission.
// Leaves out the modes that only warn or audit, and a cluster's own defaults and exemptions.
import type { Pod } from '../../objects/pod.ts';
import { POD_SECURITY } from '../../objects/tenancy.ts';
import { getObject } from '../store.ts';
import { type AdmissionPlugin, deny } from './plugin.ts';
import { brokenControls } from './pod-security-standards.ts';

const imagesOf = ({ spec }: Pod): string =>
  [...(spec.initContainers ?? []), ...spec.containers].map(({ image }) => image).join(' ');

export const podSecurity: AdmissionPlugin = {
  name: 'PodSecurity',
  kinds: ['Pod'],
  needs: 'Namespace',
  validate(object, previous, { store, config }) {
    const pod = object as Pod;
    const labels = getObject(store, 'Namespace', pod.metadata.namespace)?.metadata.labels;
    const level = labels?.[`${POD_SECURITY}enforce`];
    const { minor, enforcesPodSecurity } = config.policies.apiServer;
    if (!level || level === 'privileged' || !enforcesPodSecurity) return undefined;
    // A pod that was there before the label can still be labelled, adopted and released.
    if (previous && imagesOf(pod) === imagesOf(previous as Pod)) return undefined;
    const version = labels[`${POD_SECURITY}enforce-version`] ?? 'latest';
    const asked = version === 'latest' ? minor : Math.min(minor, Number(version.slice('v1.'.length)));
    const broken = brokenControls(pod, level === 'restricted', asked);
    return broken[0] ? deny('Pod', pod, `violates PodSecurity "${level}:${version}": ${broken.join(', ')}`) : undefined;
  },
};
