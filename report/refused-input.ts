// Input that is refused, in the format that was asked for, so that a pull request shows each error on its line.
import { formatPlace, type InputError } from '../manifests/input-error.ts';
import { errorsJunit } from './junit.ts';
import { code, inline } from './markdown/escape.ts';
import { errorsSarif, type SarifOptions } from './sarif.ts';
import { jsonText, printable } from './terminal.ts';

function errorsMarkdown(errors: readonly InputError[]): string {
  const items = errors.map(({ reason, place }) => `- ${place ? `${code(formatPlace(place))}: ` : ''}${inline(reason)}`);
  return ['## ❌ kubeweave: the input is refused', '', ...items, '', 'Nothing was checked.', ''].join('\n');
}

export function refusalDocument(
  format: 'text' | 'json' | 'markdown' | 'junit' | 'sarif',
  error: InputError,
  options: SarifOptions,
): string {
  const { all } = error;
  if (format === 'text') return all.map(({ message }) => `error: ${printable(message)}\n`).join('');
  if (format === 'markdown') return errorsMarkdown(all);
  if (format === 'junit') return errorsJunit(all);
  if (format === 'sarif') return jsonText(errorsSarif(all, options));
  const errors = all.map(({ reason, place }) => ({ message: reason, place: place ?? null }));
  return jsonText({ verdict: 'refused', errors });
}
