// The rules of FlowSchemas and priority levels, in which a count of 0 stands for its default.
// Upstream: pkg/apis/flowcontrol/validation.
import type { Json } from '../../../objects/edit.ts';
import { all, among, at, type Errors, NONE, refuse } from '../errors.ts';
import { dnsLabel, dnsSubdomain, stated } from '../names.ts';
import { anyOf, between, matching, needs, type Rule } from './rule.ts';

/** The value of `tag` says which of the other fields is set. `members` has those, by that value. */
const union =
  (tag: string, members: Readonly<Record<string, string | undefined>>) =>
  (struct: Json): Errors =>
    all(
      at(tag, among(String(struct[tag] ?? ''), ...Object.keys(members))),
      ...Object.entries(members).map(([value, field]) =>
        field
          ? refuse(
              (struct[tag] === value) !== !!struct[field],
              field,
              `goes with the ${tag} ${value}, and only with it`,
            )
          : NONE,
      ),
    );

function checkQueues(queuing: Readonly<{ handSize?: number; queues?: number }>): Errors {
  const [handSize, queues] = [queuing.handSize || 8, queuing.queues || 64];
  return refuse(
    handSize > queues || Math.log2(queues) * handSize > 60,
    'handSize',
    'is too large for the number of queues',
  );
}

export const FLOW_CONTROL_RULES: readonly Rule[] = [
  [needs('type'), 'FlowSchemaCondition PriorityLevelConfigurationCondition FlowDistinguisherMethod'],
  [needs('priorityLevelConfiguration'), 'FlowSchemaSpec'],
  [needs('name'), 'PriorityLevelConfigurationReference UserSubject GroupSubject'],
  [dnsSubdomain, 'PriorityLevelConfigurationReference.name'],
  [between(0, 10_000), 'FlowSchemaSpec.matchingPrecedence'],
  [
    (precedence: number) => refuse(precedence === 1, [], "may not be 1, which is the exempt schema's"),
    'FlowSchemaSpec.matchingPrecedence',
  ],
  [anyOf('ByNamespace', 'ByUser'), 'FlowDistinguisherMethod.type'],
  [needs('subjects'), 'PolicyRulesWithSubjects'],
  [
    (rule: Json) => needs(rule.nonResourceRules ? 'nonResourceRules' : 'resourceRules')(rule),
    'PolicyRulesWithSubjects',
  ],
  [union('kind', { User: 'user', Group: 'group', ServiceAccount: 'serviceAccount' }), 'flowcontrol.v1.Subject'],
  [needs('name', 'namespace'), 'ServiceAccountSubject'],
  [needs('verbs', 'apiGroups', 'resources'), 'ResourcePolicyRule'],
  [(rule: Json) => (rule.clusterScope ? NONE : needs('namespaces')(rule)), 'ResourcePolicyRule'],
  [(name: string) => (name === '*' ? NONE : stated(dnsLabel)(name)), 'ResourcePolicyRule.namespaces'],
  [needs('verbs', 'nonResourceURLs'), 'NonResourcePolicyRule'],
  [matching(/^(\*$|\/)/, "be '*' or begin with '/'"), 'NonResourcePolicyRule.nonResourceURLs'],
  [
    anyOf('*', 'create', 'delete', 'deletecollection', 'get', 'list', 'patch', 'proxy', 'update', 'watch'),
    'ResourcePolicyRule.verbs NonResourcePolicyRule.verbs',
  ],

  [
    (spec: Json) =>
      spec.type === 'Exempt' && !spec.limited ? NONE : union('type', { Limited: 'limited', Exempt: 'exempt' })(spec),
    'PriorityLevelConfigurationSpec',
  ],
  [needs('limitResponse'), 'LimitedPriorityLevelConfiguration'],
  [
    between(0),
    'LimitedPriorityLevelConfiguration.nominalConcurrencyShares LimitedPriorityLevelConfiguration.borrowingLimitPercent',
  ],
  [between(0, 100), 'LimitedPriorityLevelConfiguration.lendablePercent'],
  [union('type', { Queue: 'queuing', Reject: undefined }), 'LimitResponse'],
  [between(0), 'QueuingConfiguration.handSize QueuingConfiguration.queueLengthLimit'],
  [between(0, 10_000_000), 'QueuingConfiguration.queues'],
  [checkQueues, 'QueuingConfiguration'],
];
