// Selectors as text, as `-l`, `--field-selector` and a URL's query hold them. A parser returns its value or an error text.
import type { LabelSelector, Requirement } from './selectors.ts';

export type FieldTerm = Readonly<{ field: string; operator: '=' | '!='; value: string }>;

const NAME = /^[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/;
const DNS_LABEL = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;

export function labelKeyError(key: string): string | undefined {
  const slash = key.indexOf('/');
  const prefixIsSound =
    slash < 0 ||
    (slash <= 253 &&
      key
        .slice(0, slash)
        .split('.')
        .every((part) => DNS_LABEL.test(part)));
  if (prefixIsSound && NAME.test(key.slice(slash + 1))) return undefined;
  return `${JSON.stringify(key)} is not a valid key: write a name such as app or example.com/tier, of at most 63 characters after the slash`;
}

export function labelValueError(value: string): string | undefined {
  if (value === '' || NAME.test(value)) return undefined;
  return `${JSON.stringify(value)} is not a valid value: write at most 63 letters, digits, "-", "_" or ".", with a letter or digit at each end`;
}

/** Splits at the commas that stand outside parentheses. */
function splitTerms(text: string): string[] {
  const terms: string[] = [];
  let start = 0;
  let inside = false;
  for (let index = 0; index <= text.length; index++) {
    const character = text[index];
    if (character === '(' || character === ')') inside = character === '(';
    if (character !== undefined && (character !== ',' || inside)) continue;
    terms.push(text.slice(start, index).trim());
    start = index + 1;
  }
  return terms;
}

const COMPARISONS = { '=': 'In', '==': 'In', '!=': 'NotIn', '>': 'Gt', '<': 'Lt' } as const;

function readRequirement(term: string): Requirement | undefined {
  if (term.startsWith('!')) return { key: term.slice(1).trim(), operator: 'DoesNotExist' };
  const key = /^[^\s=!<>(),]+/.exec(term)?.[0];
  if (key === undefined) return undefined;
  const rest = term.slice(key.length).trim();
  if (rest === '') return { key, operator: 'Exists' };
  const sign = /^(==|!=|[=<>])/.exec(rest)?.[0] as keyof typeof COMPARISONS | undefined;
  if (sign) return { key, operator: COMPARISONS[sign], values: [rest.slice(sign.length).trim()] };
  const [, word, list] = /^(in|notin)\s*\(([^()]*)\)$/.exec(rest) ?? [];
  if (list === undefined) return undefined;
  return { key, operator: word === 'in' ? 'In' : 'NotIn', values: list.split(',').map((value) => value.trim()) };
}

function requirementError({ key, operator, values = [] }: Requirement): string | undefined {
  if ((operator === 'Gt' || operator === 'Lt') && !/^\d+$/.test(values[0] ?? ''))
    return `${JSON.stringify(values[0])} is not a whole number, which < and > need`;
  return labelKeyError(key) ?? values.map(labelValueError).find((error) => error !== undefined);
}

/** Reads `app=web,tier in (a,b),!canary`. An empty text selects everything. */
export function parseLabelSelector(text: string): LabelSelector | string {
  if (text.trim() === '') return {};
  const labels = new Map<string, string>();
  const expressions: Requirement[] = [];
  for (const term of splitTerms(text)) {
    const requirement = readRequirement(term);
    if (!requirement)
      return `cannot read ${JSON.stringify(term)}: write key=value, key!=value, key in (a,b), key notin (a,b), key or !key`;
    const error = requirementError(requirement);
    if (error !== undefined) return error;
    const { key, operator, values: [value, ...others] = [] } = requirement;
    if (operator === 'In' && value !== undefined && others.length === 0 && !labels.has(key)) labels.set(key, value);
    else expressions.push(requirement);
  }
  return {
    ...(labels.size > 0 && { matchLabels: Object.fromEntries(labels) }),
    ...(expressions.length > 0 && { matchExpressions: expressions }),
  };
}

function formatRequirement({ key, operator, values = [] }: Requirement): string {
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  if (operator === 'Gt' || operator === 'Lt') return `${key}${operator === 'Gt' ? '>' : '<'}${values[0]}`;
  return `${key} ${operator.toLowerCase()} (${values.toSorted().join(',')})`;
}

/** As the API spells it, in the order of its keys. */
export function formatLabelSelector({ matchLabels = {}, matchExpressions = [] }: LabelSelector): string {
  const terms = [
    ...Object.entries(matchLabels).map(([key, value]) => ({ key, text: `${key}=${value}` })),
    ...matchExpressions.map((requirement) => ({ key: requirement.key, text: formatRequirement(requirement) })),
  ];
  terms.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
  return terms.map((term) => term.text).join(',');
}

/** Reads `spec.nodeName=node-1,status.phase!=Failed`. In a value, a backslash escapes `,`, `=` and itself. */
export function parseFieldSelector(text: string): readonly FieldTerm[] | string {
  const terms: FieldTerm[] = [];
  for (const [term] of text.matchAll(/(?:\\.?|[^\\,])+/gs)) {
    const [head, field, sign] = /^([^=!]+)(!=|==|=)/.exec(term) ?? [];
    if (head === undefined || field === undefined || !/^[\w.-]+$/.test(field.trim()))
      return `cannot read ${JSON.stringify(term)}: write field=value or field!=value`;
    const value = term.slice(head.length);
    if (/[\\=]/.test(value.replace(/\\[\\,=]/g, '')))
      return `cannot read ${JSON.stringify(term)}: in a value, write \\, for a comma, \\= for = and \\\\ for a backslash`;
    terms.push({ field: field.trim(), operator: sign === '!=' ? '!=' : '=', value: value.replace(/\\(.)/g, '$1') });
  }
  return terms;
}

export function formatFieldSelector(terms: readonly FieldTerm[]): string {
  return terms.map(({ field, operator, value }) => field + operator + value.replace(/[\\,=]/g, '\\$&')).join(',');
}
