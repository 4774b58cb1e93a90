// Numbers and lists in a sentence.

export function formatNumber(value: number): string {
  // toLocaleString would load locale data, which costs more than a short command.
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${formatNumber(amount)} ${amount === 1 ? noun : plural}`;
}

/** `a, b and c`, or `a, b and 7 more`. */
export function series(items: readonly string[], most = Infinity): string {
  const shown =
    items.length > most + 1 ? [...items.slice(0, most), `${formatNumber(items.length - most)} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function clip(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1).replace(/\p{Cs}$/u, '')}…` : text;
}

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
