// Why a kubelet refuses or evicts every pod of a template, in plain words, and what to change.
import { forbiddenSysctl, SAFE_SYSCTLS } from '../../model/kubelet/admission.ts';
import { storageExcess } from '../../model/kubelet/storage-limits.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { formatAmount } from '../../model/objects/quantity.ts';
import type { Violation } from '../property.ts';
import { inPodSpec } from '../site.ts';

/** A kubelet's message without its frame, and with quantities in place of bytes and millicores. */
export function plainRejection(message: string): string {
  const why = message.replace(/^Pod was rejected: (Predicate \w+ failed: )?/, '').replace(/\.\s*$/, '');
  const [, resource, ...amounts] = /resource: (\S+), requested: (\d+), used: (\d+), capacity: (\d+)$/.exec(why) ?? [];
  if (resource !== undefined) {
    const [requested, used, capacity] = amounts.map((amount) => formatAmount(resource, Number(amount)));
    return `not enough ${resource}: requested ${requested}, used ${used}, capacity ${capacity}`;
  }
  const [, conditions] = /^The node had condition: \[(.*)\]$/.exec(why) ?? [];
  if (conditions !== undefined) return `the node has ${conditions.replaceAll(' ', ' and ')}`;
  if (why.endsWith('as the node is shutting down')) return 'the node is shutting down';
  return why.replace(/ Threshold quantity: .*/, '').replace(/\.$/, '');
}

/** Set if the pod would meet the same end on any node. */
export function hopelessAdvice(pod: Pod): Pick<Violation, 'remedy' | 'site'> | undefined {
  const { reason, message = '' } = pod.status ?? {};
  if (reason === 'SysctlForbidden') {
    const sysctls = pod.spec.securityContext?.sysctls ?? [];
    const named = sysctls.findIndex(({ name }) => message.includes(`"${name}"`));
    const index = named >= 0 ? named : forbiddenSysctl(pod, SAFE_SYSCTLS);
    return {
      remedy: `Remove the sysctl, or allow it on the kubelets. If yours do, say so with --set allowed-unsafe-sysctls=${sysctls[index]?.name}.`,
      site: inPodSpec('securityContext', 'sysctls', index),
    };
  }
  if (reason?.startsWith('PodOS')) {
    const remedy = 'Add a nodeSelector on kubernetes.io/os: the scheduler does not look at which system a pod is for.';
    return { remedy, site: inPodSpec('os') };
  }
  const excess = storageExcess(pod);
  if (!excess || (reason === 'Evicted' ? message !== excess.message : pod.status?.phase !== 'Succeeded'))
    return undefined;
  return {
    remedy: `Raise the limit to the ${formatAmount('ephemeral-storage', excess.used)} that each pod writes, or give that data a volume of its own.`,
    site: inPodSpec(...excess.path),
  };
}
