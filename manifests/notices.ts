import type { Notice } from './input.ts';

const SHOWN_ALIKE = 5;

/** Keeps the first few of the notices that say the same of different objects, and counts the rest. */
export function condense(notices: readonly Notice[]): Notice[] {
  const counts = new Map<string, { level: Notice['level']; count: number }>();
  const kept = notices.filter(({ level, message }) => {
    const gist = message.replace(/^\w+ \S+: /, '');
    const count = (counts.get(gist)?.count ?? 0) + 1;
    counts.set(gist, { level, count });
    return count <= SHOWN_ALIKE;
  });
  const rest = [...counts].filter(([, { count }]) => count > SHOWN_ALIKE);
  return [
    ...kept,
    ...rest.map(([gist, { level, count }]) => ({ level, message: `${count - SHOWN_ALIKE} more times: ${gist}` })),
  ];
}
