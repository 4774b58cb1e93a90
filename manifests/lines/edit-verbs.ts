// The verbs that change objects in place.
import { FIRST_TO_RESIZE } from '../../model/apiserver/verbs/resize.ts';
import { DEFAULT_RELEASE, minorOf, otherReleases } from '../../model/releases/numbers.ts';
import { parse as parseYaml } from 'yaml';
import type { ContainerChange, Invocation, Edit } from '../../model/environment/operations/operation.ts';
import { LAST_APPLIED } from '../../model/environment/operations/apply.ts';
import { ROLLING_KINDS } from '../../model/environment/operations/rollout.ts';
import { SCALABLE } from '../../model/objects/apps.ts';
import { deepEqual } from '../../model/objects/equality.ts';
import { builtInKinds } from '../../model/objects/kinds.ts';
import { parseQuantity } from '../../model/objects/quantity.ts';
import { labelKeyError, labelValueError } from '../../model/objects/selector-syntax.ts';
import { type Taint, TAINT_EFFECTS, type TaintEffect } from '../../model/objects/taints.ts';
import { withoutNestedSecrets } from '../objects/secrets.ts';
import type { LineContext, Verb } from './context.ts';
import { readTargets, requireKinds } from './targets.ts';
import { type Arguments, check, LineError, quote, splitPair } from './words.ts';

const TEMPLATED = ['Pod', ...SCALABLE, 'DaemonSet', 'Job', 'CronJob'];

/** Takes the changes off the end of the line, which leaves the words that name objects. */
function takeChanges(args: Arguments, pattern = /=|-$/): string[] {
  const first = args.words.findIndex((word) => pattern.test(word));
  return first < 0 ? [] : args.words.splice(first);
}

const scale: Verb = (args, context) => {
  const replicas = args.integer('replicas', 0);
  if (replicas === undefined) throw new LineError('scale needs --replicas');
  const current = args.integer('current-replicas', -1) ?? -1;
  args.ignore('timeout');
  const targets = readTargets(args.words.splice(0), args, context);
  // Whether a custom kind can be scaled is the API server's to say.
  requireKinds(
    targets.filter(({ kind }) => builtInKinds.has(kind)),
    SCALABLE,
    'scale',
  );
  return {
    verb: 'edit',
    targets,
    edit: { type: 'scale', replicas, ...(current >= 0 && { currentReplicas: current }) },
  };
};

function metadataVerb(type: 'labels' | 'annotations'): Verb {
  return (args, context) => {
    const values = new Map<string, string | null>();
    for (const word of takeChanges(args)) {
      const removes = word.endsWith('-') && !word.includes('=');
      const [key, value] = removes ? [word.slice(0, -1), null] : splitPair(word, 'KEY=VALUE or KEY-');
      if (key === LAST_APPLIED && !removes) throw new LineError(`${key} is set by apply alone`);
      check(labelKeyError(type === 'labels' ? key : key.toLowerCase()));
      if (type === 'labels') check(labelValueError(value ?? ''));
      if (values.has(key) && (values.get(key) === null) !== removes)
        throw new LineError(`it both sets and removes ${key}`);
      values.set(key, value);
    }
    if (values.size === 0) throw new LineError(`say which ${type} change: KEY=VALUE sets one, and KEY- removes one`);
    const edit = { type, values: Object.fromEntries(values), overwrite: args.isOn('overwrite') };
    return { verb: 'edit', targets: readTargets(args.words.splice(0), args, context), edit };
  };
}

function setContainers(args: Arguments, context: LineContext, changes: readonly ContainerChange[]): Invocation {
  const targets = requireKinds(readTargets(args.words.splice(0), args, context), TEMPLATED, 'set');
  return { verb: 'edit', targets, edit: { type: 'containers', changes } };
}

const setImage: Verb = (args, context) => {
  const changes = takeChanges(args, /=/).map((word) => {
    const [name, image] = splitPair(word, 'CONTAINER=IMAGE');
    if (!/^\S+$/.test(image)) throw new LineError(`${quote(image)} is not an image`);
    return { name, patch: { image } };
  });
  if (changes.length === 0) throw new LineError('say which image: CONTAINER=IMAGE, or *=IMAGE for every container');
  return setContainers(args, context, changes);
};

const setEnv: Verb = (args, context) => {
  const env = [...args.every('env'), ...takeChanges(args)].map((word) => {
    if (/^[^=]+-$/.test(word)) return { name: word.slice(0, -1), $patch: 'delete' };
    const [name, value] = splitPair(word, 'NAME=VALUE or NAME-');
    return { name, value, valueFrom: null };
  });
  if (env.length === 0) throw new LineError('say which variables change: NAME=VALUE sets one, and NAME- removes one');
  return setContainers(args, context, [{ name: args.text('containers') ?? '*', patch: { env } }]);
};

function resourceList(text: string): Record<string, string> {
  const entries = text.split(',').map((pair) => splitPair(pair, 'RESOURCE=QUANTITY'));
  for (const [, quantity] of entries)
    if ((parseQuantity(quantity) ?? -1n) < 0n)
      throw new LineError(`${quote(quantity)} is not a quantity such as 250m or 1Gi`);
  return Object.fromEntries(entries);
}

const setResources: Verb = (args, context) => {
  const limits = args.text('limits');
  const requests = args.text('requests');
  if (!limits && !requests) throw new LineError('set resources needs --requests or --limits');
  const resources = {
    ...(limits && { limits: resourceList(limits) }),
    ...(requests && { requests: resourceList(requests) }),
  };
  return setContainers(args, context, [{ name: args.text('containers') ?? '*', patch: { resources } }]);
};

/** Reads the JSON or YAML of a flag. The error leaves the text out, as it may be a Secret's. */
export function readDocument(text: string, flag: string): object {
  try {
    const value: unknown = JSON.parse(JSON.stringify(parseYaml(text, { logLevel: 'error' })));
    if (typeof value === 'object' && value !== null) return value;
  } catch {
    // Refused below.
  }
  throw new LineError(`${flag} is not an object or a list in JSON or YAML; put it in single quotes`);
}

const NO_SECRETS = 'a line is saved in traces, so it may not patch a Secret; use label, annotate or apply -f';

const patch: Verb = (args, context) => {
  const targets = readTargets(args.words.splice(0), args, context);
  if (targets.some(({ kind }) => kind === 'Secret')) throw new LineError(NO_SECRETS);
  const text = args.text('patch');
  if (text === undefined) throw new LineError('patch needs -p PATCH');
  const patchType = args.oneOf('type', ['strategic', 'merge', 'json']) ?? 'strategic';
  const document = readDocument(text, '-p');
  if (!deepEqual(withoutNestedSecrets(document), document)) throw new LineError(NO_SECRETS);
  if (Array.isArray(document) !== (patchType === 'json'))
    throw new LineError('with --type=json a patch is a list of operations, and otherwise an object');
  const custom = targets.find(({ kind }) => !builtInKinds.has(kind));
  if (custom && patchType === 'strategic')
    throw new LineError(`${custom.kind} takes no strategic patch; add --type=merge`);
  const subresource = args.oneOf('subresource', ['status', 'scale', 'resize']);
  if (subresource === 'resize') requireKinds(targets, ['Pod'], '--subresource resize');
  const { kubernetes = DEFAULT_RELEASE } = context;
  if (subresource === 'resize' && minorOf(kubernetes) < FIRST_TO_RESIZE) {
    const others = otherReleases(kubernetes, 'serve', (other) => minorOf(other) >= FIRST_TO_RESIZE);
    throw new LineError(`Kubernetes ${kubernetes} has no resize subresource; ${others}`);
  }
  return {
    verb: 'edit',
    targets,
    edit: { type: 'patch', patchType, patch: document, ...(subresource && { subresource }) },
  };
};

const taint: Verb = (args, context) => {
  const add: Taint[] = [];
  const remove: { key: string; effect?: TaintEffect }[] = [];
  for (const word of takeChanges(args, /[=:]|-$/)) {
    const removes = word.endsWith('-');
    const [, key, value, written] =
      /^([^=:]*)(?:=([^=:]*))?(?::([^=:]*))?$/.exec(removes ? word.slice(0, -1) : word) ?? [];
    if (key === undefined || (written === undefined ? !removes : !TAINT_EFFECTS.includes(written)))
      throw new LineError(
        `${quote(word)} is not KEY[=VALUE]:EFFECT or KEY[:EFFECT]-, with an effect of ${TAINT_EFFECTS.join(', ')}`,
      );
    check(labelKeyError(key) ?? labelValueError(value ?? ''));
    const effect = written as TaintEffect | undefined;
    if (removes || !effect) remove.push({ key, ...(effect && { effect }) });
    else add.push({ key, ...(value && { value }), effect });
  }
  if (add.length + remove.length === 0)
    throw new LineError('say which taint: KEY=VALUE:EFFECT adds one, and KEY- removes one');
  const twice = add.find((one) =>
    [...add, ...remove].some(
      (other) => other !== one && other.key === one.key && (other.effect ?? one.effect) === one.effect,
    ),
  );
  if (twice) throw new LineError(`it names the taint ${twice.key}:${twice.effect} twice`);
  const targets = requireKinds(readTargets(args.words.splice(0), args, context), ['Node'], 'taint');
  return { verb: 'edit', targets, edit: { type: 'taints', add, remove, overwrite: args.isOn('overwrite') } };
};

function rolloutVerb(type: 'restart' | 'pause' | 'resume' | 'undo', kinds: readonly string[]): Verb {
  return (args, context) => {
    const edit: Edit = type === 'undo' ? { type, toRevision: args.integer('to-revision', 0) ?? 0 } : { type };
    const targets = readTargets(args.words.splice(0), args, context, true);
    return { verb: 'edit', targets: requireKinds(targets, kinds, `rollout ${type}`), edit };
  };
}

export const editVerbs: Readonly<Record<string, Verb>> = {
  scale,
  label: metadataVerb('labels'),
  annotate: metadataVerb('annotations'),
  patch,
  taint,
  'set image': setImage,
  'set env': setEnv,
  'set resources': setResources,
  'rollout restart': rolloutVerb('restart', ROLLING_KINDS),
  'rollout pause': rolloutVerb('pause', ['Deployment']),
  'rollout resume': rolloutVerb('resume', ['Deployment']),
  'rollout undo': rolloutVerb('undo', ROLLING_KINDS),
};
