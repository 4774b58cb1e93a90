// Manifests and options in, a scenario out.
import { assumeMissingSetting } from '../model/environment/assumptions.ts';
import { objectsOf, type Operation } from '../model/environment/operations/operation.ts';
import { Annotation } from '../model/objects/annotations.ts';
import { DEFINITION } from '../model/objects/definitions.ts';
import { builtInKinds, idOf, isKind, kindOf } from '../model/objects/kinds.ts';
import type { ApiObject } from '../model/objects/meta.ts';
import { readSetting } from '../model/objects/settings.ts';
import { DEFAULT_START, SECOND } from '../model/objects/time.ts';
import type { Place } from './input-error.ts';
import type { Input, Loaded, Notice, ScenarioOptions } from './input.ts';
import { withNodes } from './nodes/generate.ts';
import { condense } from './notices.ts';
import type { Entry } from './objects/admit.ts';
import { collect, scopeFinder } from './objects/collect.ts';
import { checkCustomResources } from './objects/custom.ts';
import { holdsPolicy, isPolicyDocument, readDescheduler } from './objects/descheduler.ts';
import { noticeGapsInDump } from './objects/dump.ts';
import { missingObjects, resolveOwners } from './objects/missing.ts';
import { findUnmodelled } from './objects/unmodelled.ts';
import { webhookNotices } from './objects/webhooks.ts';
import { focusOf } from './options/focus.ts';
import {
  controllerOptionsOf,
  joinOptions,
  modelOptionsOf,
  namespaceOf,
  nodeOptionsOf,
  type Options,
  propertiesOf,
  searchOptionsOf,
} from './options/options.ts';
import { findScenarioDocument, isScenarioDocument } from './options/scenario-document.ts';
import { settingsOf } from './options/settings.ts';
import { identityOf } from './reading/files.ts';
import { createReader, type Manifest, nameOf, type Reader, readManifests } from './reading/manifests.ts';
import { applyOperation, operationsOf, readSteps, refuseScenario, type UserStep } from './steps.ts';

interface Written {
  readonly options: Options;
  readonly manifests: readonly Manifest[];
  readonly steps: readonly UserStep<Manifest[]>[];
}

function readAll(inputs: readonly Input[], flags: ScenarioOptions, reader: Reader): Written {
  const seen = new Set<string>();
  const given = inputs.flatMap((input) => readManifests(input, reader, undefined, seen));
  if (given.length === 0 && inputs[0] !== undefined)
    reader.notices.push({ level: 'warning', message: 'holds no objects', place: { file: nameOf(inputs[0]) } });
  const document = findScenarioDocument(given);
  const options = joinOptions(flags, document);
  const listed = document?.files.flatMap((file, index) =>
    readManifests(file, reader, document.manifest.placeOf(['spec', 'files', index]), seen),
  );
  const steps = readSteps(options, flags.steps ? undefined : document, reader);
  // A folder may also hold the files that are meant for later.
  const later = (options.steps ?? []).flatMap((step) =>
    'then' in step && typeof step.then === 'string' ? identityOf(step.then) : [],
  );
  const isForLater = ({ origin }: Manifest): boolean => later.some((path) => `${origin.found}/`.startsWith(`${path}/`));
  const manifests = [...given.filter((manifest) => !isScenarioDocument(manifest)), ...refuseScenario(listed ?? [])];
  return { options, manifests: manifests.filter((manifest) => !isForLater(manifest)), steps };
}

/** What a user's controller is there to act on. */
function isCustom(object: ApiObject): boolean {
  return object.kind === DEFINITION || !builtInKinds.has(kindOf(object));
}

function deepFreeze<T>(value: T): T {
  if (typeof value === 'object' && value !== null && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/** Throws an `InputError` for whatever is wrong with the inputs or the options. */
export function loadScenario(inputs: readonly Input[], flags: ScenarioOptions = {}): Loaded {
  const reader = createReader();
  const { notices } = reader;
  const { options, manifests, steps: written } = readAll(inputs, flags, reader);
  const namespace = namespaceOf(options);
  const search = searchOptionsOf(options);
  const model = { ...modelOptionsOf(options), ...controllerOptionsOf(options) };
  const { controller } = model;
  const settings = settingsOf(options, notices);
  const assumeMissing = readSetting(settings, assumeMissingSetting);

  const places = new Map<string, Place>();
  const isNamespaced = scopeFinder([
    ...manifests,
    ...written.flatMap((step) => ('contents' in step ? step.contents : [])),
  ]);
  const admitted: Entry[] = [];
  const laterManifests: Manifest[] = [];
  const admitAll = (batch: readonly Manifest[], restores: boolean, into = namespace): Entry[] => {
    const entries = collect(
      batch.filter((each) => !isPolicyDocument(each)),
      { namespace: into, restores, isNamespaced, notices },
    );
    for (const { object, placeOf } of entries) if (!places.has(idOf(object))) places.set(idOf(object), placeOf([]));
    if (!restores) for (const manifest of batch) laterManifests.push(manifest);
    for (const entry of entries) admitted.push(entry);
    return entries;
  };
  const entries = admitAll(manifests, true);
  const given = entries.map(({ object }) => object);
  noticeGapsInDump(given, notices);
  const steps = written.map((step) =>
    'contents' in step ? { ...step, contents: admitAll(step.contents, false) } : step,
  );

  const lines = steps.flatMap((step) => ('contents' in step ? [] : step.line));
  const nodeOptions = { ...nodeOptionsOf(options), settings, assumeMissing, lines, places };
  if (nodeOptions.count !== undefined && given.some((object) => isKind(object, 'Node')))
    notices.push({
      level: 'warning',
      message: 'has no effect, as the input has Nodes of its own',
      place: options.placeOf('nodes'),
    });
  const complete = (operations: readonly Operation[], said: Notice[]): ApiObject[] => {
    const held = withNodes(given, operations, nodeOptions, said);
    return [
      ...missingObjects([...given, ...operations.flatMap(objectsOf)], { assumeMissing, places, notices: said }),
      ...held,
    ];
  };
  // Lines are read against a first draft of the cluster, which they can then enlarge.
  const applies = steps.flatMap((step) => ('contents' in step ? applyOperation(step) : []));
  const operations = operationsOf(steps, {
    namespace,
    anythingMayExist: controller !== undefined,
    objects: lines.length > 0 ? complete(applies, []) : given,
    readFile: (path, into, namedAt) =>
      admitAll(refuseScenario(readManifests(path, reader, namedAt)), false, into).map(({ object }) => object),
  });
  const later = operations.flatMap(objectsOf);
  checkCustomResources(admitted, notices);
  notices.push(...webhookNotices([...given, ...later], places));
  const { objects, assumedOwners } = resolveOwners(complete(operations, notices), later, {
    assumeMissing,
    places,
    notices,
  });

  const descheduling = readDescheduler(manifests, laterManifests, notices);
  const latest = entries.reduce((time, entry) => Math.max(time, entry.latest), DEFAULT_START);
  const scenario = {
    ...model,
    start: Math.ceil(latest / SECOND) * SECOND,
    objects,
    assumedOwners,
    ...(descheduling.policy && { descheduler: descheduling.policy }),
    // Through JSON, so that the scenario is the same before and after a trace has held it.
    operations: JSON.parse(JSON.stringify(operations)) as Operation[],
    settings,
    properties: propertiesOf(options, { objects, operations, controller, settings }),
    focus: focusOf(options, [...objects, ...later], namespace),
  };
  const own = [...given, ...later].filter(
    (object) => !object.metadata.annotations?.[Annotation.assumed] && !holdsPolicy(object),
  );
  return {
    scenario: deepFreeze(scenario),
    search,
    notices: condense(notices),
    unmodelled: [
      ...findUnmodelled(controller === undefined ? own : own.filter((object) => !isCustom(object))),
      ...descheduling.unmodelled,
    ],
    places,
    written: admitted,
    deschedulerPolicy: descheduling.document,
  };
}
