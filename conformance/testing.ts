// What the live tests share.
import { DEFAULT_RELEASE } from '../model/releases/index.ts';

/** The releases to test, from KUBEWEAVE_RELEASES. KUBEWEAVE_BIN then lists a folder for each, as PATH does. */
export const liveReleases = (process.env.KUBEWEAVE_RELEASES || DEFAULT_RELEASE).split(',');

/** KUBEWEAVE_SCALE multiplies the size of every generated live test. */
export const scaled = (size: number) => Math.ceil(size * Number(process.env.KUBEWEAVE_SCALE || 1));

/** With KUBEWEAVE_RECORD set, live tests rewrite the recordings that `npm test` reads. */
export const recording = Boolean(process.env.KUBEWEAVE_RECORD);
