// Holds containers back while a ConfigMap or Secret is missing. Upstream: makeEnvironmentVariables in
// pkg/kubelet/kubelet_pods.go, and pkg/volume/configmap, secret and projected.
import type { Context } from '../client/context.ts';
import { type ConfigReference, missingKey } from '../objects/config-references.ts';
import { makeKey } from '../objects/meta.ts';
import type { Pod } from '../objects/pod.ts';

export type Missing = Readonly<{ reference: ConfigReference; message: string }>;

/** The first of `references` that cannot be had, with upstream's message. */
export function missingConfig(
  store: Pick<Context<unknown>, 'lookUp'>,
  pod: Pod,
  references: readonly ConfigReference[],
): Missing | undefined {
  for (const reference of references) {
    const { kind, name } = reference;
    const key = makeKey(pod.metadata.namespace, name);
    const object = store.lookUp(kind, key);
    if (object === 'assumed') continue;
    if (!object) return { reference, message: `${kind.toLowerCase()} "${name}" not found` };
    const lacking = missingKey(object, reference);
    if (lacking !== undefined) return { reference, message: `couldn't find key ${lacking} in ${kind} ${key}` };
  }
  return undefined;
}
