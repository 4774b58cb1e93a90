// A chart or a kustomization as documents, each of which stands in the file that it was made from.
import { readFileSync } from 'node:fs';
import { produce } from 'immer';
import { HOOK } from '../../model/environment/helm/hooks.ts';
import { whyNotServed } from '../../model/releases/api-versions.ts';
import { InputError, type Place } from '../input-error.ts';
import type { Notice } from '../input.ts';
import { type Document, valueAt } from '../reading/document.ts';
import { type Allowance, spend, textOf } from '../reading/files.ts';
import { parseYaml } from '../reading/yaml.ts';
import { asksForVersion, chartAt, type ChartOptions, renderChart, templateFile, usesLookup } from './chart.ts';
import { buildKustomization, kustomizationAt, ORIGIN } from './kustomization.ts';
import { lineInSource } from './source-lines.ts';

type Reading = Allowance & Readonly<{ notices: Notice[] }>;

function placedIn(file: string, value: unknown, template?: string): Document {
  const [kind, name] = [String(valueAt(value, ['kind'])), String(valueAt(value, ['metadata', 'name']))];
  let text: string | undefined;
  return {
    value,
    placeOf(path) {
      const line = lineInSource((text ??= textOf(readFileSync(file))), kind, name, path);
      return { file, ...(line && { line }), ...(template && { template }) };
    },
  };
}

/** A chart that reads its own password back with `lookup` refuses an upgrade in which it finds none. */
function chartText(chart: string, options: ChartOptions, { notices }: Reading): string {
  try {
    return renderChart(chart, options);
  } catch (error) {
    if (!(error instanceof InputError) || !options.isUpgrade) throw error;
    const text = renderChart(chart, { ...options, isUpgrade: false });
    if (!usesLookup(chart)) throw error;
    const message = `rendered as for an install, as \`lookup\` finds nothing without a cluster. As an upgrade: ${error.message.slice(0, 300)}`;
    notices.push({ level: 'warning', message, place: { file: chart } });
    return text;
  }
}

/** Helm sends nothing if the cluster lacks one of the release's API versions. A test hook is read only by `helm test`. */
function refuseUnserved({ value, placeOf }: Document, chart: string, { kubernetes }: ChartOptions): void {
  const [apiVersion, kind] = [String(valueAt(value, ['apiVersion'])), String(valueAt(value, ['kind']))];
  const why = whyNotServed(kubernetes, apiVersion, kind);
  const isTest = String(valueAt(value, ['metadata', 'annotations', HOOK])).startsWith('test');
  if (why && !isTest && !asksForVersion(chart, apiVersion))
    throw new InputError(`Helm cannot install this: ${why}`, placeOf(['apiVersion']));
}

function chartDocuments(chart: string, options: ChartOptions, reading: Reading): Document[] {
  const text = chartText(chart, options, reading).replaceAll('\r\n', '\n');
  spend(reading, text.length, chart);
  // The rendered text's lines are nowhere to be seen.
  const unrendered = ({ template }: Place): Place => ({
    file: (template && templateFile(chart, template)) ?? chart,
    ...(template && { template }),
  });
  const notices: Notice[] = [];
  const documents = parseYaml(text, `<${chart}>`, notices);
  reading.notices.push(...notices.map((notice) => ({ ...notice, place: notice.place && unrendered(notice.place) })));
  const placed = documents.map(({ value, placeOf }): Document => {
    const place = unrendered(placeOf([]));
    return place.file === chart ? { value, placeOf: () => place } : placedIn(place.file, value, place.template);
  });
  for (const document of placed) refuseUnserved(document, chart, options);
  return placed;
}

const withoutOrigin = produce(({ metadata }: { metadata: { annotations?: Record<string, unknown> } }) => {
  Reflect.deleteProperty(metadata.annotations ?? {}, ORIGIN);
  if (Object.keys(metadata.annotations ?? {}).length === 0) delete metadata.annotations;
}) as (value: unknown) => unknown;

function kustomizationDocuments(file: string, reading: Reading): Document[] {
  const { text, fileOf } = buildKustomization(file);
  spend(reading, text.length, file);
  return parseYaml(text, `<${file}>`, reading.notices).map(({ value }) => {
    const origin = valueAt(value, ['metadata', 'annotations', ORIGIN]);
    return placedIn(fileOf(origin) ?? file, origin === undefined ? value : withoutOrigin(value));
  });
}

/** Undefined if the path is neither a chart nor a kustomization. A folder that is both is a chart. */
export function render(path: string, options: () => ChartOptions, reading: Reading): Document[] | undefined {
  const chart = chartAt(path);
  if (chart !== undefined) return chartDocuments(chart, options(), reading);
  const kustomization = kustomizationAt(path);
  return kustomization === undefined ? undefined : kustomizationDocuments(kustomization, reading);
}
