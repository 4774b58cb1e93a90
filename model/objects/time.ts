// The model's time is integer Unix milliseconds; objects carry RFC 3339 seconds.
import type { Timestamp } from './meta.ts';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

/** When a scenario starts, unless its input holds later times. */
export const DEFAULT_START = Date.UTC(2026, 0, 1);
/** In the future, as the kernel ends at once a process's wait for a time that has really passed. */
export const START_WITH_COMMAND = Date.UTC(2046, 0, 1);

/** A little before the last instant that a Date can hold. What is due later never happens. */
export const END_OF_TIME = 8e15;
/** Go's durations are 64 bits of nanoseconds: about 292 years. */
const LONGEST_DURATION = 2 ** 63 / 1e6;

// Formatting and parsing dates would otherwise be a third of a step's cost.
const MEMO_LIMIT = 4096;
const formatted = new Map<number, Timestamp>();
const parsed = new Map<Timestamp, number>();

export function toTimestamp(time: number): Timestamp {
  const second = Math.floor(time / SECOND);
  let text = formatted.get(second);
  if (text === undefined) {
    if (formatted.size >= MEMO_LIMIT) formatted.clear();
    text = new Date(Math.max(-END_OF_TIME, Math.min(second * SECOND, END_OF_TIME))).toISOString().replace('.000', '');
    formatted.set(second, text);
  }
  return text;
}

/** An absent timestamp is time zero, as in Go. */
export function fromTimestamp(text: Timestamp | undefined): number {
  if (text === undefined) return 0;
  let time = parsed.get(text);
  if (time === undefined) {
    if (parsed.size >= MEMO_LIMIT) parsed.clear();
    time = Date.parse(text);
    parsed.set(text, time);
  }
  return time;
}

const UNITS: Readonly<Record<string, number>> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR };

export const DURATION = /^(0|(\d+(\.\d+)?(ms|s|m|h))+)$/;

/** Reads a Go duration such as `1m30s`, in milliseconds. */
export function parseDuration(text: string): number | undefined {
  if (!DURATION.test(text)) return undefined;
  let total = 0;
  for (const [, amount, unit] of text.matchAll(/([\d.]+)(ms|s|m|h)/g))
    total += Number(amount) * (UNITS[unit ?? ''] ?? 0);
  return total < LONGEST_DURATION ? Math.round(total) : undefined;
}

export function formatDuration(duration: number): string {
  if (duration < SECOND) return `${duration}ms`;
  const parts = [
    [Math.floor(duration / HOUR), 'h'],
    [Math.floor(duration / MINUTE) % 60, 'm'],
    [Math.floor(duration / SECOND) % 60, 's'],
  ] as const;
  return parts.map(([amount, unit]) => (amount > 0 ? `${amount}${unit}` : '')).join('');
}

/** RFC 3339, an HTTP or a JavaScript date, or Unix seconds or milliseconds: how users' controllers write a time. */
export const TIME_IN_TEXT =
  /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?|\w{3},? (?:\d\d \w{3}|\w{3} \d\d) \d{4} \d\d:\d\d:\d\d|\b1[6-9]\d{8}(?:\d{3}|\.\d+)?\b/g;
