// A comparison in words.
import { printable, type Terminal } from '../../report/terminal.ts';
import type { Conformance } from './conform.ts';
import { agrees, type Comparison } from './follow.ts';

const OUTCOMES: Readonly<Record<Comparison['outcome'], string>> = {
  same: 'the same',
  differs: 'different',
  'both-churn': 'neither comes to rest, so nothing more is compared',
  'only-model-churns': 'the real cluster comes to rest, and the model does not',
  'only-real-churns': 'the model comes to rest, and the real cluster does not',
};

function comparisonText({ style }: Terminal, comparison: Comparison): string[] {
  const { after, outcome, differences, attempt } = comparison;
  const mark = agrees(comparison) ? style.green('✓') : style.red('✗');
  const open = outcome === 'same' && attempt > 0 ? ', in one of several orders of events that Kubernetes allows' : '';
  return [
    `${mark} after ${printable(after)}: ${OUTCOMES[outcome]}${open}`,
    ...(differences.length > 0 ? [`    ${style.red('- model')} ${style.green('+ real')}`] : []),
    ...differences.flatMap(({ object, model, real }) => [
      `    ${printable(object)}`,
      ...model.map((line) => style.red(`    - ${printable(line)}`)),
      ...real.map((line) => style.green(`    + ${printable(line)}`)),
    ]),
  ];
}

export function conformanceText(terminal: Terminal, result: Conformance): string[] {
  const { verdict, comparisons, recording, notApplied, refusals } = result;
  const both = `The model and Kubernetes ${recording.kubernetes}`;
  const verdicts = {
    same: `${both} agree. The kubelets on both sides were the model's.`,
    churn: `${both} both churn. \`kubeweave check\` tells why.`,
    differs: `${both} differ. No order of events that was tried ends as the real run did; this one came closest.`,
  };
  const list = (title: string, items: readonly string[]): string[] =>
    items.length > 0 ? ['', title, ...items.map((item) => `  ${printable(item)}`)] : [];
  return [
    ...comparisons.flatMap((comparison) => comparisonText(terminal, comparison)),
    ...list('Not applied, as webhooks, APIServices and custom kinds could make the server call out:', notApplied),
    ...list('The real API server refused:', refusals),
    '',
    verdicts[verdict],
  ];
}
