// `--then`, `--upgrade` and `--do`, as the scenario's operations.
import { formatPath } from '../model/kinds/validation/index.ts';
import { isHook } from '../model/environment/helm/hooks.ts';
import type { HelmFlags } from '../model/environment/helm/release.ts';
import { objectsOf, type Operation } from '../model/environment/operations/operation.ts';
import { idOf, isKind, kindOf } from '../model/objects/kinds.ts';
import type { ApiObject } from '../model/objects/meta.ts';
import { InputError, type Place } from './input-error.ts';
import type { ChartRequest } from './lines/context.ts';
import { parseLine } from './lines/parse-line.ts';
import type { Entry } from './objects/admit.ts';
import { errorsIn, releaseHint } from './objects/release.ts';
import type { Options } from './options/options.ts';
import { isScenarioDocument, pathFrom, type ScenarioDocument } from './options/scenario-document.ts';
import { partOf } from './reading/document.ts';
import {
  type Manifest,
  manifestsIn,
  nameOf,
  type Reader,
  readManifests,
  withChartOptions,
} from './reading/manifests.ts';

export type Line = Readonly<{ line: string; place: Place; folder: string }>;
export type UserStep<Contents> = Line | FileStep<Contents>;
type FileStep<Contents> = Readonly<{ line: string; contents: Contents; isUpgrade: boolean }>;

export function refuseScenario(manifests: Manifest[]): Manifest[] {
  const stray = manifests.find(isScenarioDocument);
  if (stray)
    throw new InputError('a Scenario cannot stand in a file that a Scenario or a step names', stray.placeOf([]));
  return manifests;
}

/** `document` is given when the steps are its own, and not the flags'. */
export function readSteps(
  options: Options,
  document: ScenarioDocument | undefined,
  reader: Reader,
): UserStep<Manifest[]>[] {
  return (options.steps ?? []).map((step, index) => {
    const field = 'do' in step ? 'do' : 'then' in step ? 'then' : 'upgrade';
    const place = document ? options.placeOf('steps', index, field) : { file: `--${field}` };
    if ('do' in step) return { line: step.do, place, folder: document?.manifest.origin.folder ?? '.' };
    const [input, isUpgrade] = 'then' in step ? [step.then, false] : [step.upgrade, true];
    const inline = document && typeof input !== 'string';
    const contents = inline
      ? manifestsIn(partOf(document.manifest, ['spec', 'steps', index, field]), document.manifest.origin)
      : withChartOptions(reader, { isUpgrade }, () => readManifests(input, reader, document && place));
    const name = nameOf(input);
    if (contents.length === 0) throw new InputError(`${name} holds no objects`, place);
    const line = `${isUpgrade ? 'helm upgrade' : 'apply -f'} ${name.startsWith('<') ? '-' : name}`;
    return { line, contents: refuseScenario(contents), isUpgrade };
  });
}

/** Only what no run could accept is refused here. */
function refuseBadUpdate({ object, placeOf }: Entry, previous: ApiObject, kubernetes: string): void {
  const kind = kindOf(object);
  const mayBeGone = isKind(previous, 'Job') && previous.spec.ttlSecondsAfterFinished !== undefined;
  if (mayBeGone || kind === 'Node') return;
  const errors = errorsIn(kubernetes, object, previous);
  // Applying over a dump leaves alone the many fields that the server has filled in.
  const [error] = errors.filter(({ path }) => !previous.metadata.uid || (kind !== 'Job' && path[1] === 'selector'));
  if (!error) return;
  const { name } = object.metadata;
  const advice = isHook(object)
    ? 'Helm would replace this hook, so use --upgrade in place of --then'
    : `to replace it, first --do 'delete ${kind.toLowerCase()}/${name}'`;
  const cause = error.message + releaseHint(kubernetes, error, object, previous);
  throw new InputError(`${kind} ${name}: ${formatPath(error.path)}: ${cause}; ${advice}`, placeOf(error.path));
}

export interface StepContext {
  readonly namespace: string;
  readonly kubernetes: string;
  /** The cluster before the first step. */
  readonly objects: readonly ApiObject[];
  readonly anythingMayExist?: boolean;
  readFile(path: string, namespace: string, namedAt: Place): readonly ApiObject[];
  readChart(path: string, request: ChartRequest, namedAt: Place): readonly ApiObject[];
  readonly helmFlags: HelmFlags;
}

export function applyOperation({ line, contents }: Readonly<{ line: string; contents: readonly Entry[] }>): Operation {
  return { line, verb: 'apply', objects: contents.map(({ object }) => object) };
}

/** Its release is settled once all steps are read. */
function upgradeOperation({ line, contents }: FileStep<readonly Entry[]>, flags: HelmFlags): Operation {
  return { line, verb: 'helm', command: 'upgrade', release: '', objects: contents.map(({ object }) => object), flags };
}

export function operationsOf(steps: readonly UserStep<readonly Entry[]>[], context: StepContext): Operation[] {
  const operations: Operation[] = [];
  const objects = [...context.objects];
  const applied = new Map(objects.map((object) => [idOf(object), object]));
  for (const step of steps) {
    let operation: Operation;
    if ('contents' in step) {
      for (const entry of step.contents) {
        const previous = applied.get(idOf(entry.object));
        const isReplaced = previous && step.isUpgrade && (isHook(entry.object) || isHook(previous));
        if (previous && !isReplaced) refuseBadUpdate(entry, previous, context.kubernetes);
      }
      operation = step.isUpgrade ? upgradeOperation(step, context.helmFlags) : applyOperation(step);
    } else {
      const { line, place, folder } = step;
      const readFile = (path: string, namespace: string): readonly ApiObject[] =>
        context.readFile(pathFrom(folder, path), namespace, place);
      const readChart = (path: string, request: ChartRequest): readonly ApiObject[] => {
        const values = request.values.map((file) => pathFrom(folder, file));
        return context.readChart(pathFrom(folder, path), { ...request, values }, place);
      };
      operation = parseLine(line, { ...context, place, objects, earlier: [...operations], readFile, readChart });
    }
    // What a line may have removed comes back new, and can then differ in any field.
    if (['delete', 'drain', 'helm'].includes(operation.verb)) applied.clear();
    for (const object of objectsOf(operation)) {
      objects.push(object);
      applied.set(idOf(object), object);
    }
    operations.push(operation);
  }
  return operations;
}
