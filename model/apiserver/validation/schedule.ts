// A CronJob's schedule and time zone. The schedule's syntax is robfig/cron's standard one, which is stricter than most.
import { parseDuration } from '../../objects/time.ts';
import { type Errors, fail, NONE, quote } from './errors.ts';

type Field = Readonly<{ name: string; min: number; max: number; words?: readonly string[] }>;

const FIELDS: readonly Field[] = [
  { name: 'minute', min: 0, max: 59 },
  { name: 'hour', min: 0, max: 23 },
  { name: 'day of month', min: 1, max: 31 },
  { name: 'month', min: 1, max: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { name: 'day of week', min: 0, max: 6, words: 'sun mon tue wed thu fri sat'.split(' ') },
];

function isRange(text: string, { min, max, words = [] }: Field): boolean {
  const match = /^(?:[*?]|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(text.toLowerCase());
  if (!match) return false;
  const [, from = String(min), to = from, step = '1'] = match;
  const valueOf = (word: string): number => (/^\d+$/.test(word) ? Number(word) : words.indexOf(word) + min);
  return min <= valueOf(from) && valueOf(from) <= valueOf(to) && valueOf(to) <= max && Number(step) > 0;
}

export function checkSchedule(schedule: string | undefined): Errors {
  if (!schedule) return fail('is required');
  if (schedule.includes('TZ')) return fail('cannot hold TZ or CRON_TZ; use the timeZone field');
  if (schedule.startsWith('@')) {
    const known = /^@(yearly|annually|monthly|weekly|daily|midnight|hourly)$/.test(schedule);
    const every = schedule.startsWith('@every ') && parseDuration(schedule.slice('@every '.length)) !== undefined;
    return known || every ? NONE : fail(`${quote(schedule)} is not a schedule such as @hourly or @every 90m`);
  }
  const parts = schedule.trim().split(/\s+/);
  if (parts.length !== FIELDS.length) return fail(`${quote(schedule)} has ${parts.length} fields, and needs 5`);
  for (const [index, field] of FIELDS.entries()) {
    const wrong = parts[index]?.split(',').find((range) => range !== '' && !isRange(range, field));
    if (wrong !== undefined) return fail(`${quote(wrong)} is not a valid ${field.name} (${field.min}-${field.max})`);
  }
  return NONE;
}

function isTimeZone(timeZone: string): boolean {
  try {
    // Intl also takes offsets and names in the wrong case, which Go does not.
    const known = new Intl.DateTimeFormat('en-US', { timeZone }).resolvedOptions().timeZone;
    return /^[A-Z]/.test(timeZone) && (known === timeZone || known.toLowerCase() !== timeZone.toLowerCase());
  } catch {
    return false;
  }
}

// Asking Intl takes as long as several steps.
const knownZones = new Set<string>(['UTC', 'Etc/UTC']);

export function checkTimeZone(timeZone: string | undefined): Errors {
  if (timeZone === undefined || knownZones.has(timeZone)) return NONE;
  if (!isTimeZone(timeZone)) return fail(`${quote(timeZone)} is not a time zone such as Europe/Paris`);
  knownZones.add(timeZone);
  return NONE;
}
