import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { age } from '../model/kinds/columns/cells.ts';
import { inputText } from './input-text.ts';
import { jsonText, printable, shellQuote, Terminal } from './terminal.ts';

const awkward = fc.string({ unit: fc.constantFrom(...'a \'"\\$`*é\n\r\t\x1b\x7f\x9b\u202e\u2028'), minLength: 1 });
const pipe = new Terminal({ color: false, columns: undefined });

it('lets no control character through, as text or as JSON', () => {
  const property = fc.property(awkward, (text) => {
    for (const shown of [
      printable(text),
      shellQuote(text),
      jsonText(text).trimEnd(),
      ...pipe.hanging('', text),
      ...pipe.table(['A'], [[text]]),
    ])
      expect(shown).toMatch(/^[ -~é]*$/);
    expect(JSON.parse(jsonText({ text }))).toEqual({ text });
  });
  fc.assert(property, { seed: 1 });
});

it('quotes a word so that a shell reads it back', () => {
  const words = fc.sample(awkward, { seed: 1, numRuns: 100 });
  const script = `printf '%s\\0' ${words.map(shellQuote).join(' ')}`;
  expect(execFileSync('bash', ['-c', script], { encoding: 'utf8' }).split('\0').slice(0, -1)).toEqual(words);
});

it('wraps under the start of the text on a terminal, and never in a pipe', () => {
  const text = 'one two three four five six seven eight nine';
  expect(new Terminal({ color: false, columns: 36 }).hanging('so: ', text)).toEqual([
    'so: one two three four five six',
    '    seven eight nine',
  ]);
  expect(pipe.hanging('so: ', text)).toEqual([`so: ${text}`]);
});

it('rounds ages as kubectl does', () => {
  const ages = [119, 120, 330, 601, 10_860, 30_000, 176_400].map((seconds) =>
    age('1970-01-01T00:00:00Z', seconds * 1000),
  );
  expect(ages).toEqual(['119s', '2m', '5m30s', '10m', '3h1m', '8h', '2d1h']);
});

it('keeps what it says of a big input short, unless asked for all', () => {
  const many = (make: (index: number) => object) => Array.from({ length: 500 }, (_, index) => make(index));
  const loaded: any = {
    notices: many((index) => ({ level: 'warning', message: `mistake ${index}` })),
    unmodelled: many((index) => ({ object: `Role/default/r${index}`, field: null, affectsBehaviour: false })),
  };
  const lines = inputText(pipe, loaded, false);
  expect([lines.length, lines[0], lines.at(-1)]).toEqual([
    8,
    'Not modelled  Role (500)',
    expect.stringContaining('494 others'),
  ]);
  expect(inputText(pipe, loaded, true)).toHaveLength(501);
});
