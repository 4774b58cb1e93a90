/** Adds a value, and says whether the set lacked it. */
export function addIfNew<T>(set: Set<T>, value: T): boolean {
  const before = set.size;
  return set.add(value).size > before;
}
