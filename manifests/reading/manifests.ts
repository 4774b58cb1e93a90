// From inputs to manifests: documents that have a kind, with lists opened and a folder's other files passed over.
import { basename, dirname, join, sep } from 'node:path';
import { series } from '../../invariants/wording.ts';
import { isRecord } from '../../model/objects/edit.ts';
import { present } from '../../model/objects/assert.ts';
import { builtInKinds } from '../../model/objects/kinds.ts';
import { addIfNew } from '../../model/objects/sets.ts';
import { InputError, type Place } from '../input-error.ts';
import type { Input, Notice } from '../input.ts';
import { MAX_BYTES } from '../limits.ts';
import { nearest } from '../nearest.ts';
import type { ChartOptions } from '../rendering/chart.ts';
import { render } from '../rendering/render.ts';
import { type Document, type Fields, partOf, plainCopy } from './document.ts';
import { type Allowance, filesUnder, identityOf, inspect, readText, spend, STDIN } from './files.ts';
import { hintsFor } from './hints.ts';
import { parseJson } from './json.ts';
import { withNullsOf } from './nulls.ts';
import { parseYaml } from './yaml.ts';

/** How far from an error its cause is looked for. */
const HINT_LINES = 5;

export interface Origin {
  /** What relative paths in it start from. */
  readonly folder: string;
  /** The file's identity, if nobody named it and it was found in a folder. */
  readonly found?: string;
  /** Whether that folder holds a kustomization, so that the file may be only a patch. */
  readonly kustomized?: boolean;
  /** The INPUT that it is in. */
  readonly input?: string;
}

export interface Manifest extends Document {
  readonly value: Fields & Readonly<{ apiVersion: string; kind: string }>;
  readonly origin: Origin;
}

/** The state that the inputs of one scenario share. */
export interface Reader extends Allowance {
  readonly notices: Notice[];
  usedStdin: boolean;
  /** How to render a chart. It is set once the Scenario document has been found. */
  chartOptions?: ChartOptions;
  /** That of the latest upgrade whose chart was rendered. */
  revision: number;
}

export function createReader(): Reader {
  return { notices: [], bytes: MAX_BYTES, usedStdin: false, revision: 1 };
}

function parseText(written: string, file: string, { notices }: Reader): Document[] {
  if (written.includes('\0'))
    throw new InputError('is not text in UTF-8, or in UTF-16 with a byte order mark', { file });
  // Joining files with cat leaves their byte order marks at the starts of lines.
  const text = written.replace(/\r\n?/g, '\n').replace(/^\uFEFF/gm, '');
  return parseJson(text, file, notices) ?? parseYaml(text, file, notices);
}

/** Files of other tools have no kind (values.yaml, Chart.yaml, a trace), or one without metadata (a kubeconfig). */
function isForeign(value: unknown): boolean {
  if (Array.isArray(value)) return !value.some((item) => isRecord(item) && item.apiVersion && !isForeign(item));
  if (!isRecord(value)) return true;
  if (value.kind === undefined) return value.apiVersion === undefined || value.metadata === undefined;
  const ours =
    builtInKinds.has(String(value.kind)) ||
    ['Scenario', 'DeschedulerPolicy'].includes(String(value.kind)) ||
    value.items !== undefined;
  return !ours && (value.apiVersion === undefined || value.metadata === undefined);
}

function isKustomization(value: unknown): boolean {
  return isRecord(value) && typeof value.apiVersion === 'string' && value.apiVersion.startsWith('kustomize.config.');
}

function requireText(document: Document, value: Fields, field: string): string {
  const text = value[field];
  if (typeof text === 'string' && text !== '') return text;
  const misspelt = text === undefined ? nearest(field, Object.keys(value)) : undefined;
  const cause = text === undefined ? `not a Kubernetes object: it has no ${field}` : `${field} must be a name`;
  throw new InputError(misspelt ? `${cause} (${misspelt} is misspelt)` : cause, document.placeOf([misspelt ?? field]));
}

/** The items of a typed list, such as a PodList from the API, take their kind from it. */
export function manifestsIn(document: Document, origin: Origin, implied: Fields = {}): Manifest[] {
  const { value: written } = document;
  if (written === null) return [];
  if (Array.isArray(written))
    return written.flatMap((_, index) => manifestsIn(partOf(document, [index]), origin, implied));
  if (!isRecord(written))
    throw new InputError('not a Kubernetes object: expected apiVersion, kind and metadata', document.placeOf([]));
  if (Object.keys(written).length === 0) return [];
  if (isKustomization(written))
    throw new InputError(
      'a kustomization is built only from a file called kustomization.yaml: name that, or its folder',
      document.placeOf([]),
    );
  const value = { ...implied, ...written };
  const kind = requireText(document, value, 'kind');
  const items = value.items ?? (isRecord(value.metadata) && value.metadata.name ? undefined : []);
  if (kind.endsWith('List') && items !== undefined) {
    if (!Array.isArray(items)) throw new InputError('items must be a list', document.placeOf(['items']));
    const typed = kind === 'List' ? {} : { apiVersion: value.apiVersion, kind: kind.slice(0, -'List'.length) };
    return manifestsIn(partOf(document, ['items'], items), origin, typed);
  }
  const apiVersion = requireText(document, value, 'apiVersion');
  return [{ value: withNullsOf(written, { ...value, apiVersion, kind }), placeOf: document.placeOf, origin }];
}

function readFolder(folder: string, reader: Reader, seen: Set<string>): Manifest[] {
  const files = filesUnder(folder);
  const kustomization = files.find((file) => /(^|[\\/])kustomization\.ya?ml$/.test(file));
  if (kustomization) {
    const message = 'not applied: the files beside it are read as they are. Name its folder to have it built';
    reader.notices.push({ level: 'warning', message, place: { file: kustomization } });
  }
  const charts = files.filter((file) => basename(file) === 'Chart.yaml').map((file) => dirname(file));
  const passedOver: string[] = [];
  const manifests = files.flatMap((file) => {
    const found = identityOf(file);
    if (!addIfNew(seen, found)) return [];
    const text = readText(file, file, reader);
    const chart = charts.find((each) => file.startsWith(join(each, 'templates', sep)));
    if (chart !== undefined && text.includes('{{'))
      throw new InputError('is a chart inside an input folder; name the chart itself, and the other files beside it', {
        file: chart,
      });
    // What never mentions a kind need not even be valid.
    const documents =
      /\b(kind|metadata)\b/.test(text) && /apiVersion|\bmetadata\b/.test(text) ? parseText(text, file, reader) : [];
    const ours = documents.filter(({ value }) => !isForeign(value) && !isKustomization(value));
    if (ours.length === 0 && text.trim() !== '') passedOver.push(file);
    const origin = { folder: dirname(file), found, kustomized: kustomization !== undefined };
    return ours.flatMap((document) => manifestsIn(document, origin));
  });
  if (passedOver.length > 0) {
    const message = `passed over, as not manifests: ${series(passedOver, 3)}`;
    reader.notices.push({ level: 'note', message, place: { file: folder } });
  }
  return manifests;
}

/** Reads with other options for a chart than the scenario's own. */
export function withChartOptions<T>(reader: Reader, changes: Partial<ChartOptions>, read: () => T): T {
  const own = present(reader.chartOptions, 'the options for a chart');
  reader.chartOptions = { ...own, ...changes };
  try {
    return read();
  } finally {
    reader.chartOptions = own;
  }
}

export function nameOf(input: Input): string {
  if (typeof input === 'string') return input === STDIN ? '<stdin>' : input;
  return 'text' in input ? (input.name ?? '<text>') : '<objects>';
}

/** Text that is no manifest is often valid YAML. */
function withHints(text: string, read: () => Manifest[]): Manifest[] {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError) || !error.reason.startsWith('not a Kubernetes object')) throw error;
    // The objects further on may hold any text.
    const lines = text.split('\n', (error.place?.line ?? 1) + HINT_LINES).slice(-2 * HINT_LINES);
    throw new InputError(error.reason + hintsFor(lines.join('\n')), error.place);
  }
}

/** `seen` holds the files read so far: one that is named twice, or named and also in a folder, counts once. */
export function readManifests(input: Input, reader: Reader, namedAt?: Place, seen = new Set<string>()): Manifest[] {
  const name = nameOf(input);
  const fromText = (text: string, folder: string): Manifest[] =>
    parseText(text, name, reader).flatMap((document) => withHints(text, () => manifestsIn(document, { folder })));
  if (typeof input !== 'string') {
    if ('text' in input) {
      spend(reader, input.text.length, name);
      return fromText(input.text, dirname(name));
    }
    return input.objects.flatMap((object, index) => {
      const place = { file: `objects[${index}]` };
      return manifestsIn({ value: plainCopy(object, place), placeOf: () => place }, { folder: '.' });
    });
  }
  if (input === STDIN) {
    if (reader.usedStdin) throw new InputError('standard input (-) can be read only once', namedAt);
    reader.usedStdin = true;
    const manifests = fromText(readText(input, name, reader), '.');
    // In a pipe, this is all that shows of a command that failed.
    if (manifests.length === 0)
      throw new InputError('holds no objects; did the command before the pipe fail?', { file: name });
    return manifests;
  }
  const { isFolder, identity } = inspect(input, namedAt);
  const rendered = render(input, () => present(reader.chartOptions, 'the options for a chart'), reader);
  if (rendered)
    return rendered.flatMap((document) => manifestsIn(document, { folder: isFolder ? input : dirname(input) }));
  if (isFolder) return readFolder(input, reader, seen);
  return !addIfNew(seen, identity) ? [] : fromText(readText(input, name, reader), dirname(input));
}
