// `--then` and `--do`, as the scenario's operations.
import { withDefaults } from '../model/kinds/defaults/index.ts';
import { formatPath, validateUpdate } from '../model/kinds/validation/index.ts';
import { objectsOf, type Operation } from '../model/environment/operations/operation.ts';
import { idOf, isKind, kindOf } from '../model/objects/kinds.ts';
import type { ApiObject } from '../model/objects/meta.ts';
import { InputError, type Place } from './input-error.ts';
import { parseLine } from './lines/parse-line.ts';
import type { Entry } from './objects/admit.ts';
import type { Options } from './options/options.ts';
import { isScenarioDocument, pathFrom, type ScenarioDocument } from './options/scenario-document.ts';
import { partOf } from './reading/document.ts';
import { type Manifest, manifestsIn, nameOf, type Reader, readManifests } from './reading/manifests.ts';

export type Line = Readonly<{ line: string; place: Place; folder: string }>;
export type UserStep<Contents> = Line | Readonly<{ line: string; contents: Contents }>;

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
    const field = 'do' in step ? 'do' : 'then';
    const place = document ? options.placeOf('steps', index, field) : { file: `--${field}` };
    if ('do' in step) return { line: step.do, place, folder: document?.manifest.origin.folder ?? '.' };
    const inline = document && typeof step.then !== 'string';
    const contents = inline
      ? manifestsIn(partOf(document.manifest, ['spec', 'steps', index, 'then']), document.manifest.origin)
      : readManifests(step.then, reader, document && place);
    const name = nameOf(step.then);
    if (contents.length === 0) throw new InputError(`${name} holds no objects`, place);
    return { line: `apply -f ${name.startsWith('<') ? '-' : name}`, contents: refuseScenario(contents) };
  });
}

/** Only what no run could accept is refused here. */
function refuseBadUpdate({ object, placeOf }: Entry, previous: ApiObject): void {
  const kind = kindOf(object);
  const mayBeGone = isKind(previous, 'Job') && previous.spec.ttlSecondsAfterFinished !== undefined;
  if (mayBeGone || kind === 'Node') return;
  const errors = validateUpdate(kind, withDefaults(kind, object), withDefaults(kind, previous));
  // Applying over a dump leaves alone the many fields that the server has filled in.
  const [error] = errors.filter(({ path }) => !previous.metadata.uid || (kind !== 'Job' && path[1] === 'selector'));
  if (!error) return;
  const { name } = object.metadata;
  const advice = `to replace it, first --do 'delete ${kind.toLowerCase()}/${name}'`;
  throw new InputError(`${kind} ${name}: ${formatPath(error.path)}: ${error.message}; ${advice}`, placeOf(error.path));
}

export interface StepContext {
  readonly namespace: string;
  /** The cluster before the first step. */
  readonly objects: readonly ApiObject[];
  readonly anythingMayExist?: boolean;
  readFile(path: string, namespace: string, namedAt: Place): readonly ApiObject[];
}

export function applyOperation({ line, contents }: Readonly<{ line: string; contents: readonly Entry[] }>): Operation {
  return { line, verb: 'apply', objects: contents.map(({ object }) => object) };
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
        if (previous) refuseBadUpdate(entry, previous);
      }
      operation = applyOperation(step);
    } else {
      const { line, place, folder } = step;
      const readFile = (path: string, namespace: string): readonly ApiObject[] =>
        context.readFile(pathFrom(folder, path), namespace, place);
      operation = parseLine(line, { ...context, place, objects, earlier: [...operations], readFile });
    }
    // What a line may have removed comes back new, and can then differ in any field.
    if (operation.verb === 'delete' || operation.verb === 'drain') applied.clear();
    for (const object of objectsOf(operation)) {
      objects.push(object);
      applied.set(idOf(object), object);
    }
    operations.push(operation);
  }
  return operations;
}
