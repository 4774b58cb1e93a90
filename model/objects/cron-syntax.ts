// The syntax of a CronJob's schedule: robfig/cron's standard one, which is stricter than most.

export type CronField = Readonly<{ name: string; min: number; max: number; words?: readonly string[] }>;

export const CRON_FIELDS: readonly CronField[] = [
  { name: 'minute', min: 0, max: 59 },
  { name: 'hour', min: 0, max: 23 },
  { name: 'day of month', min: 1, max: 31 },
  { name: 'month', min: 1, max: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { name: 'day of week', min: 0, max: 6, words: 'sun mon tue wed thu fri sat'.split(' ') },
];

export const CRON_NICKNAMES: ReadonlyMap<string, string> = new Map([
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
  ['@monthly', '0 0 1 * *'],
  ['@weekly', '0 0 * * 0'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@hourly', '0 * * * *'],
]);

/** What `*`, `?`, `5`, `mon-fri` or `10/15` stands for; undefined if it is not valid in this field. */
export function rangeValues(text: string, { min, max, words = [] }: CronField): number[] | undefined {
  const match = /^(?:[*?]|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(text.toLowerCase());
  if (!match) return undefined;
  const [, from, to, every] = match;
  const valueOf = (word: string): number => (/^\d+$/.test(word) ? Number(word) : words.indexOf(word) + min);
  const first = from === undefined ? min : valueOf(from);
  const open = from === undefined || every !== undefined;
  const last = to === undefined ? (open ? max : first) : valueOf(to);
  const step = Number(every ?? 1);
  if (first < min || first > last || last > max || step === 0) return undefined;
  return Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, index) => first + index * step);
}
