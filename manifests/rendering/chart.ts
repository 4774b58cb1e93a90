// A chart, as the user's own `helm template` renders it.
import { readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { builtInKinds } from '../../model/objects/kinds.ts';
import { servedVersions } from '../../model/releases/api-versions.ts';
import { InputError } from '../input-error.ts';
import { MAX_BYTES } from '../limits.ts';
import { filesUnder, isFile } from '../reading/files.ts';
import { helm } from './program.ts';
import { atRevision } from './revision.ts';

export interface ChartOptions {
  readonly release: string;
  readonly namespace: string;
  readonly kubernetes: string;
  /** Files, of which later ones override earlier ones. */
  readonly values: readonly string[];
  /** Helm's `--set` and its like, as its arguments. */
  readonly overrides?: readonly string[];
  readonly isUpgrade?: boolean;
}

const ARCHIVE = /\.(tgz|tar\.gz)$/;

/** Helm's own name for a release that it only renders. */
export const DEFAULT_RELEASE_NAME = 'release-name';

/** The chart's folder or archive, if the path names one or its Chart.yaml. */
export function chartAt(path: string): string | undefined {
  if (isFile(join(path, 'Chart.yaml')) || (ARCHIVE.test(path) && isFile(path))) return path;
  return basename(path) === 'Chart.yaml' && isFile(path) ? dirname(path) : undefined;
}

/** With a cluster, Helm also knows each kind, and charts ask for `policy/v1/PodDisruptionBudget`. */
function capabilities(kubernetes: string): string {
  const kinds = new Set([...builtInKinds.keys()].map((kind) => kind.replace(/\..*/, '')));
  return [...kinds]
    .flatMap((kind) => servedVersions(kubernetes, kind).map((version) => `${version}/${kind}`))
    .join(',');
}

/** The paths are absolute, so that Helm takes none for a repository's chart, a URL or a flag. */
export function renderChart(chart: string, options: ChartOptions, revision = 1): string {
  const { release, namespace, kubernetes, values, overrides = [], isUpgrade } = options;
  const missing = values.find((file) => !isFile(file));
  if (missing !== undefined) throw new InputError('no such file of values', { file: missing });
  const flags = [
    '--include-crds',
    `--namespace=${namespace}`,
    `--kube-version=${kubernetes}.0`,
    `--api-versions=${capabilities(kubernetes)}`,
    // Helm reads this flag as a line of CSV.
    ...values.map((file) => `--values="${resolve(file).replaceAll('"', '""')}"`),
    ...overrides,
    ...(isUpgrade ? ['--is-upgrade'] : []),
  ];
  const render = (path: string): string => helm(['template', release, path, ...flags], chart);
  // First as it is, so that an error speaks of the user's own files.
  const text = render(resolve(chart));
  return revision > 1 && mentions(chart, /\.Release\.Revision\b/) ? atRevision(chart, revision, render) : text;
}

function mentions(chart: string, pattern: RegExp): boolean {
  return (isFile(chart) ? [chart] : filesUnder(chart, /\.(ya?ml|tpl|txt|tgz)$/)).some((file) => {
    const bytes = readFileSync(file);
    return pattern.test((ARCHIVE.test(file) ? gunzipSync(bytes, { maxOutputLength: MAX_BYTES }) : bytes).toString());
  });
}

/** Whether a template asks the cluster what it has, which without a cluster is nothing. */
export function usesLookup(chart: string): boolean {
  return mentions(chart, /[{(=-] *lookup +["$(.]/);
}

/** Without a cluster, Helm says yes to every version that it has ever known. */
export function asksForVersion(chart: string, apiVersion: string): boolean {
  return mentions(chart, new RegExp(`APIVersions\\.Has +"${apiVersion.replaceAll('.', '\\.')}"`));
}

/** The file of a template that `# Source:` names, unless that is inside an archive. */
export function templateFile(chart: string, source: string): string | undefined {
  const file = join(chart, ...source.split('/').slice(1));
  return isFile(file) ? file : undefined;
}
