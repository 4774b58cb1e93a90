// Selectors as the API spells them: `app=web,tier in (a,b),!canary` and `status.phase!=Failed`.
import type { LabelSelector, Requirement } from '../objects/selectors.ts';
import type { FieldSelector } from './requests.ts';

function formatRequirement({ key, operator, values = [] }: Requirement): string {
  switch (operator) {
    case 'Exists':
      return key;
    case 'DoesNotExist':
      return `!${key}`;
    case 'Gt':
    case 'Lt':
      return `${key}${operator === 'Gt' ? '>' : '<'}${values[0]}`;
    default:
      return `${key} ${operator.toLowerCase()} (${values.toSorted().join(',')})`;
  }
}

export function formatSelector({ matchLabels = {}, matchExpressions = [] }: LabelSelector): string {
  const terms = [
    ...Object.entries(matchLabels).map(([key, value]) => ({ key, text: `${key}=${value}` })),
    ...matchExpressions.map((requirement) => ({ key: requirement.key, text: formatRequirement(requirement) })),
  ];
  terms.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
  return terms.map((term) => term.text).join(',');
}

const REQUIREMENT = /^(!)?\s*([\w./-]+)(?:\s*(==|=|!=|>|<)\s*([\w.-]*)|\s+(in|notin)\s*\(([\w.,\s-]*)\))?$/;
const OPERATORS = { '=': 'In', '==': 'In', in: 'In', '!=': 'NotIn', notin: 'NotIn', '>': 'Gt', '<': 'Lt' } as const;

/** Undefined if `text` is no label selector. */
export function parseSelector(text: string): LabelSelector | undefined {
  if (text.trim() === '') return {};
  const matchExpressions: Requirement[] = [];
  for (const term of text.split(/,(?![^(]*\))/)) {
    const [, negated, key, sign, value = '', word, list] = REQUIREMENT.exec(term.trim()) ?? [];
    const operator = OPERATORS[(sign ?? word) as keyof typeof OPERATORS] as Requirement['operator'] | undefined;
    if (key === undefined || (negated && operator)) return undefined;
    if (!operator) matchExpressions.push({ key, operator: negated ? 'DoesNotExist' : 'Exists' });
    else matchExpressions.push({ key, operator, values: (list ?? value).split(',').map((each) => each.trim()) });
  }
  return { matchExpressions };
}

export function formatFieldSelector(selector: FieldSelector): string {
  return selector.map(({ field, operator, value }) => `${field}${operator}${value}`).join(',');
}

/** Undefined if `text` is no field selector. */
export function parseFieldSelector(text: string): FieldSelector | undefined {
  const selector: FieldSelector[number][] = [];
  for (const term of text.split(',').filter(Boolean)) {
    const [, field, sign, value = ''] = /^([\w.]+)(==|=|!=)([^=]*)$/.exec(term.trim()) ?? [];
    if (field === undefined) return undefined;
    selector.push({ field, operator: sign === '!=' ? '!=' : '=', value });
  }
  return selector;
}
