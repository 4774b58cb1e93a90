// `helm template` always renders revision 1, and charts name a Job after the revision so that each upgrade has a new one.
// So a copy of the chart gets one more template, which sets the revision for all that follow it.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { isFile } from '../reading/files.ts';
import { helm } from './program.ts';

/** Helm renders the deepest path first, and a subchart's templates lie two folders deeper than its parent's. */
const FIRST_TEMPLATE = `chart/templates/${'z/'.repeat(30)}revision.yaml`;
const BLOCK = 512;

/** A file of a tar archive, which can stand before the others. */
function tarEntry(name: string, text: string): Buffer {
  const entry = Buffer.alloc(2 * BLOCK);
  const octal = (value: number, digits: number): string => value.toString(8).padStart(digits, '0');
  entry.write(name, 0);
  entry.write(octal(0o644, 7), 100);
  entry.write(octal(text.length, 11), 124);
  // The checksum counts its own field as spaces. The 0 after it marks a regular file.
  entry.write('        0', 148);
  entry.write(
    `${octal(
      entry.reduce((sum, byte) => sum + byte),
      6,
    )}\0`,
    148,
  );
  entry.write(text, BLOCK);
  return entry;
}

/** Lends `use` the path of such a copy. */
export function atRevision<T>(chart: string, revision: number, use: (archive: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), 'kubeweave-'));
  try {
    if (!isFile(chart)) helm(['package', resolve(chart), `--destination=${folder}`], chart);
    const [packaged] = readdirSync(folder);
    const files = gunzipSync(readFileSync(packaged === undefined ? chart : join(folder, packaged)));
    const setter = tarEntry(FIRST_TEMPLATE, `{{- $_ := set .Release "Revision" ${revision} -}}`);
    const archive = join(folder, 'revised.tgz');
    writeFileSync(archive, gzipSync(Buffer.concat([setter, files]), { level: 1 }));
    return use(archive);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
