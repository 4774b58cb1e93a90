// Go's regular expressions, whose syntax is not JavaScript's, and which never take more than linear time.
import type { RE2JS } from 're2js';
import { re2 } from './libraries.ts';

const compiled = new Map<string, RE2JS>();

/** Throws if the syntax is wrong. */
export function patternOf(source: string): RE2JS {
  let pattern = compiled.get(source);
  if (!pattern) compiled.set(source, (pattern = re2().RE2JS.compile(source)));
  return pattern;
}

export function patternError(source: string): string | undefined {
  try {
    patternOf(source);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

export const matchesPattern = (source: string, text: string): boolean => patternOf(source).test(text);
