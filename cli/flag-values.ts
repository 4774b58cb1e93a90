// Parsers of flags' values. What a value refers to, such as a fault's id, is the loader's to check.
import { InvalidArgumentError } from 'commander';
import { parseDuration } from '../model/objects/time.ts';

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : NaN;
    if (value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `, ${least} or more` : ` from ${least} to ${most}`;
    throw new InvalidArgumentError(`Expected a whole number${range}.`);
  };
}

export function countOrAll(text: string): number | 'all' {
  if (text === 'all') return text;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Expected a whole number, or "all".');
}

export function duration(text: string): string {
  if (parseDuration(text)) return text;
  throw new InvalidArgumentError('Expected a duration above zero, with its unit, such as 30s or 2m.');
}

export function seed(text: string): number | 'random' {
  if (text === 'random') return text;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Expected a whole number of at most 15 digits, or "random".');
}

/** `--flag a,b --flag c` gives all three. */
export function list(text: string, earlier: readonly string[] = []): string[] {
  const items = text.split(',').flatMap((item) => item.trim() || []);
  if (items.length === 0) throw new InvalidArgumentError('Expected one or more names, separated by commas.');
  return [...earlier, ...items];
}

export function assignment(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Expected NAME=VALUE; `kubeweave list settings` shows the names.');
  return { ...earlier, [text.slice(0, equals)]: text.slice(equals + 1) };
}

type Annotations = Readonly<Record<string, Readonly<Record<string, string>>>>;

/** `TARGET KEY=VALUE`, where the target is `KIND/NAME` or a label selector. */
export function annotation(text: string, earlier: Annotations = {}): Annotations {
  const [, target, key, value] = /^(.*?[^\s,])\s+([\w./-]+)=(.*)$/.exec(text.trim()) ?? [];
  if (target === undefined || key === undefined || value === undefined)
    throw new InvalidArgumentError('Expected KIND/NAME or a selector, and then KEY=VALUE.');
  return { ...earlier, [target]: { ...earlier[target], [key]: value } };
}

export function nonEmpty(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It is empty.');
  return text;
}
