// Affinity, tolerations, taints and topology spread. Upstream: core/validation.
import type {
  NodeAffinity,
  PodAffinity,
  PodAffinityTerm,
  PodSpec,
  TopologySpreadConstraint,
} from '../../objects/pod.ts';
import type { NodeSelectorTerm, Requirement } from '../../objects/selectors.ts';
import { type Taint, TAINT_EFFECTS, type Toleration } from '../../objects/taints.ts';
import { all, at, cached, distinct, each, type Errors, inRange, NONE, oneOf, refuse, required } from './errors.ts';
import { checkRequirement, checkSelector } from './metadata.ts';
import { dnsLabel, dnsSubdomain, labelText, qualifiedName, stated } from './names.ts';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';

function checkField({ key, operator, values }: Requirement): Errors {
  return all(
    at('key', all(required(key), oneOf(key, 'metadata.name'))),
    at('operator', all(required(operator), oneOf(operator, 'In', 'NotIn'))),
    refuse(values?.length !== 1, 'values', 'must hold one value'),
    at('values', each(values, stated(dnsSubdomain))),
  );
}

export function checkNodeTerm({ matchExpressions, matchFields }: NodeSelectorTerm, hard: boolean): Errors {
  const checkExpression = (item: Requirement): Errors =>
    all(checkRequirement(item, 'Gt', 'Lt'), hard ? at('values', each(item.values, labelText)) : NONE);
  return all(
    at('matchExpressions', each(matchExpressions, checkExpression)),
    at('matchFields', each(matchFields, checkField)),
  );
}

function checkWeight(weight: number | undefined): Errors {
  return at('weight', all(required(weight), inRange(weight, 1, 100)));
}

const checkNodeAffinity = cached(({ [REQUIRED]: hard, [PREFERRED]: soft }: NodeAffinity) =>
  all(
    refuse(hard && !hard.nodeSelectorTerms?.length, [REQUIRED, 'nodeSelectorTerms'], 'needs at least one term'),
    at(
      [REQUIRED, 'nodeSelectorTerms'],
      each(hard?.nodeSelectorTerms, (term) => checkNodeTerm(term, true)),
    ),
    at(
      PREFERRED,
      each(soft, ({ weight, preference = {} }) =>
        all(checkWeight(weight), at('preference', checkNodeTerm(preference, false))),
      ),
    ),
  ),
);

function checkLabelKeys(
  term: Pick<PodAffinityTerm, 'labelSelector' | 'matchLabelKeys' | 'mismatchLabelKeys'>,
  field: 'matchLabelKeys' | 'mismatchLabelKeys',
): Errors {
  const keys = term[field];
  return all(
    refuse(!!keys?.length && !term.labelSelector, field, 'needs a labelSelector beside it'),
    at(field, each(keys, qualifiedName)),
  );
}

function checkPodTerm(term: PodAffinityTerm | undefined): Errors {
  if (!term) return required(term);
  return all(
    at('topologyKey', term.topologyKey ? qualifiedName(term.topologyKey) : required(undefined)),
    at('labelSelector', checkSelector(term.labelSelector)),
    at('namespaceSelector', checkSelector(term.namespaceSelector)),
    at('namespaces', each(term.namespaces, dnsLabel)),
    checkLabelKeys(term, 'matchLabelKeys'),
    checkLabelKeys(term, 'mismatchLabelKeys'),
  );
}

const checkPodAffinity = cached(({ [REQUIRED]: hard, [PREFERRED]: soft }: PodAffinity) =>
  all(
    at(REQUIRED, each(hard, checkPodTerm)),
    at(
      PREFERRED,
      each(soft, ({ weight, podAffinityTerm }) =>
        all(checkWeight(weight), at('podAffinityTerm', checkPodTerm(podAffinityTerm))),
      ),
    ),
  ),
);

export function checkAffinity(affinity: PodSpec['affinity']): Errors {
  if (affinity === undefined) return NONE;
  return all(
    at('nodeAffinity', checkNodeAffinity(affinity.nodeAffinity)),
    at('podAffinity', checkPodAffinity(affinity.podAffinity)),
    at('podAntiAffinity', checkPodAffinity(affinity.podAntiAffinity)),
  );
}

const checkToleration = cached(({ key, operator, value, effect, tolerationSeconds }: Toleration) =>
  all(
    key ? at('key', qualifiedName(key)) : refuse(operator !== 'Exists', 'operator', 'must be Exists when key is empty'),
    at('operator', oneOf(operator, 'Equal', 'Exists')),
    operator === 'Exists' ? refuse(!!value, 'value', 'must be empty with Exists') : at('value', labelText(value)),
    at('effect', oneOf(effect, ...TAINT_EFFECTS)),
    refuse(tolerationSeconds !== undefined && effect !== 'NoExecute', 'tolerationSeconds', 'needs effect: NoExecute'),
  ),
);

export const checkTolerations = cached((tolerations: readonly Toleration[]) => each(tolerations, checkToleration));

export const checkTaints = cached((taints: readonly Taint[]) => {
  const newTaint = distinct('taint');
  return each(taints, ({ key, value, effect }) =>
    all(
      at('key', qualifiedName(key)),
      at('value', labelText(value)),
      at('effect', all(required(effect), oneOf(effect, ...TAINT_EFFECTS))),
      newTaint(`${key}:${effect}`),
    ),
  );
});

export const checkSpread = cached((constraints: readonly TopologySpreadConstraint[]) => {
  const newPair = distinct('constraint');
  return each(constraints, (constraint) => {
    const { maxSkew, topologyKey, whenUnsatisfiable: action, minDomains } = constraint;
    return all(
      at('maxSkew', all(required(maxSkew), inRange(maxSkew, 1))),
      at('topologyKey', required(topologyKey)),
      at('whenUnsatisfiable', all(required(action), oneOf(action, 'DoNotSchedule', 'ScheduleAnyway'))),
      at('minDomains', inRange(minDomains, 1)),
      refuse(minDomains !== undefined && action !== 'DoNotSchedule', 'minDomains', 'needs DoNotSchedule'),
      at('nodeAffinityPolicy', oneOf(constraint.nodeAffinityPolicy, 'Honor', 'Ignore')),
      at('nodeTaintsPolicy', oneOf(constraint.nodeTaintsPolicy, 'Honor', 'Ignore')),
      at('labelSelector', checkSelector(constraint.labelSelector)),
      checkLabelKeys(constraint, 'matchLabelKeys'),
      newPair(`${topologyKey}, ${action}`),
    );
  });
});
