// A write to a pod's status. Upstream: ValidatePodStatusUpdate in core/validation.
import type { Pod } from '../../objects/pod.ts';
import { all, at, each, type Errors, refuse } from './errors.ts';

/** A container that has ended for good stays so. */
export function checkRevived({ spec, status: next }: Pod, { status: previous }: Pod): Errors {
  const revived = previous?.containerStatuses?.some(({ name, state }) => {
    const container = spec.containers.find((each) => each.name === name);
    const policy = container?.restartPolicy ?? spec.restartPolicy;
    if (!state?.terminated || policy === 'Always' || (policy === 'OnFailure' && state.terminated.exitCode !== 0))
      return false;
    if (spec.containers.some(({ restartPolicyRules }) => restartPolicyRules?.length)) return false;
    return next?.containerStatuses?.some((now) => now.name === name && !now.state?.terminated);
  });
  return refuse(revived, 'containerStatuses', 'may not be transitioned to non-terminated state');
}

type Named = Readonly<{ name?: string }>;
type FullPod = Pod &
  Readonly<{
    spec: Readonly<{ resourceClaims?: readonly Named[] }>;
    status?: Readonly<{
      hostIP?: string;
      hostIPs?: readonly Readonly<{ ip?: string }>[];
      resourceClaimStatuses?: readonly Named[];
    }>;
  }>;

export function checkPodStatus({ status }: FullPod, { spec, status: previous }: FullPod): Errors {
  const { qosClass, hostIP, hostIPs: [host] = [], resourceClaimStatuses } = status ?? {};
  const checkClaim = ({ name }: Named): Errors =>
    refuse(!spec.resourceClaims?.some((claim) => claim.name === name), 'name', 'must be among spec.resourceClaims');
  return all(
    refuse(!!qosClass && qosClass !== previous?.qosClass, 'qosClass', 'field is immutable'),
    refuse(host && host.ip !== hostIP, ['hostIPs', 0, 'ip'], 'must be equal to hostIP'),
    at('resourceClaimStatuses', each(resourceClaimStatuses, checkClaim)),
  );
}
