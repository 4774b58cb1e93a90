// A pod's ServiceAccount must exist. Upstream: plugin/pkg/admission/serviceaccount/admission.go.
// Leaves out what nothing in the model reads: the name `default` in the spec, the token volume and the pull secrets.
import { makeKey } from '../../objects/meta.ts';
import type { Pod } from '../../objects/pod.ts';
import { DEFAULT_ACCOUNT } from '../../objects/tenancy.ts';
import { getObject } from '../store.ts';
import { type AdmissionPlugin, deny } from './plugin.ts';

export const serviceAccount: AdmissionPlugin = {
  name: 'ServiceAccount',
  kinds: ['Pod'],
  verbs: ['create'],
  mutate(pod, _previous, { store, config }) {
    const name = (pod as Pod).spec.serviceAccountName ?? DEFAULT_ACCOUNT;
    const key = makeKey(pod.metadata.namespace ?? 'default', name);
    if ((config.assumes?.('ServiceAccount', key) ?? true) || getObject(store, 'ServiceAccount', key)) return pod;
    return deny('Pod', pod, `error looking up service account ${key}: serviceaccount "${name}" not found`);
  },
};
