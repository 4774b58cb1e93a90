// Releases by their numbers, such as `1.34`.

/** The one whose behaviour the stock policies describe, and the newest that real binaries have judged. */
export const DEFAULT_RELEASE = '1.34';

export const minorOf = (release: string): number => Number(release.slice('1.'.length));

const OLDEST = 20;
const NEWEST = 38;

/** Oldest first. */
export const RELEASES: readonly string[] = Array.from({ length: NEWEST - OLDEST + 1 }, (_, at) => `1.${OLDEST + at}`);

/** Those whose binaries have been compared with the model. The others follow upstream's source alone. */
export const JUDGED_RELEASES: readonly string[] = RELEASES.filter(
  (release) => minorOf(release) <= minorOf(DEFAULT_RELEASE) && !['1.26', '1.27', '1.28'].includes(release),
);

/** Points to the releases that would do, if there are any: `1.37 and later take it (--kubernetes 1.37)`. */
export function otherReleases(chosen: string, verb: string, wouldDo: (release: string) => boolean): string | undefined {
  const found = RELEASES.filter(wouldDo);
  const first = found[0];
  const last = found.at(-1);
  if (first === undefined || last === undefined) return undefined;
  const flag = `(--kubernetes ${found.find((release) => minorOf(release) > minorOf(chosen)) ?? last})`;
  if (first === last) return `${first} ${verb}s it ${flag}`;
  if (found.length <= minorOf(last) - minorOf(first)) return `some other releases ${verb} it ${flag}`;
  if (minorOf(last) === NEWEST) return `${first} and later ${verb} it ${flag}`;
  return `${minorOf(first) === OLDEST ? `${last} and earlier` : `${first} to ${last}`} ${verb} it ${flag}`;
}
