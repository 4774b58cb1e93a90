// Nothing is made in a namespace that is missing or being deleted, and the system's namespaces stay.
// Upstream: apiserver/pkg/admission/plugin/namespace/lifecycle. It reads the store, where upstream has a cache.
import { isTerminating } from '../../objects/meta.ts';
import { BUILT_IN_NAMESPACES, IMMORTAL_NAMESPACES } from '../../objects/tenancy.ts';
import { notFound } from '../errors.ts';
import { servedKind } from '../served-kinds.ts';
import { getObject } from '../store.ts';
import { type AdmissionPlugin, deny } from './plugin.ts';

export const namespaceLifecycle: AdmissionPlugin = {
  name: 'NamespaceLifecycle',
  kinds: 'all',
  // Upstream sees updates too, but an object does not outlive its namespace.
  verbs: ['create', 'delete'],
  subresources: ['binding', 'eviction'],
  mutate(object, _previous, { store, config }, { verb, kind }) {
    const name = object.metadata.namespace;
    if (verb === 'delete') {
      const immortal = kind === 'Namespace' && IMMORTAL_NAMESPACES.includes(object.metadata.name);
      return immortal ? deny(kind, object, 'this namespace may not be deleted') : object;
    }
    if (!name || name === 'default' || servedKind(store, kind)?.namespaced === false) return object;
    const namespace = getObject(store, 'Namespace', name);
    if (!namespace) {
      const exists = BUILT_IN_NAMESPACES.includes(name) || (config.assumes?.('Namespace', name) ?? true);
      return exists ? object : notFound('Namespace', name);
    }
    if (!isTerminating(namespace)) return object;
    const cause = `unable to create new content in namespace ${name} because it is being terminated`;
    return deny(kind, object, cause);
  },
};
