// Unquoted scalars as kubectl reads them: YAML 1.1's booleans and octals, without its timestamps and base 60.

const WORDS: ReadonlyMap<string, boolean | null> = new Map<string, boolean | null>([
  ...'y Y yes Yes YES true True TRUE on On ON'.split(' ').map((word) => [word, true] as const),
  ...'n N no No NO false False FALSE off Off OFF'.split(' ').map((word) => [word, false] as const),
  ...['', '~', 'null', 'Null', 'NULL'].map((word) => [word, null] as const),
]);

/** NaN for `.inf` and `.nan`, which JSON cannot carry. */
export function resolvePlain(text: string): string | number | boolean | null {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (!/^[-+.\d]/.test(text)) return text;
  if (/^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/.test(text)) return NaN;
  const digits = text.replaceAll('_', '').replace(/^[-+]/, '');
  let magnitude = Infinity;
  if (/^0[0-7]+$/.test(digits)) magnitude = Number.parseInt(digits, 8);
  else if (/^(0x[\da-f]+|0o[0-7]+|0b[01]+|(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?)$/i.test(digits)) magnitude = Number(digits);
  if (magnitude === Infinity) return text;
  return text.startsWith('-') ? 0 - magnitude : magnitude;
}
