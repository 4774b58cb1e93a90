// Which objects a line names: `deploy/web`, `pods a b`, `rs,deploy -l app=web`, `-f web.yaml`.
import type { Target } from '../../model/environment/operations/operation.ts';
import { definedKinds } from '../../model/objects/definitions.ts';
import { apiGroup, builtInKinds, kindOf, type KindInfo } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { selectableFields } from '../../model/kinds/index.ts';
import { parseFieldSelector, parseLabelSelector } from '../../model/objects/selector-syntax.ts';
import type { LabelSelector } from '../../model/objects/selectors.ts';
import { withoutData } from '../objects/secrets.ts';
import type { LineContext } from './context.ts';
import { type Arguments, LineError, quote } from './words.ts';

/** The kinds that the input defines, and then those of which it only holds objects. */
function customKinds(objects: readonly ApiObject[]): KindInfo[] {
  const held = objects
    .filter((object) => !builtInKinds.has(kindOf(object)))
    .map(({ kind, apiVersion, metadata }) => {
      const plural = `${kind.replace(/(?<![aeiou])y$/, 'ie').replace(/s$/, 'se')}s`;
      return { kind, apiVersion, plural, shortNames: [], namespaced: metadata.namespace !== undefined };
    });
  return [...definedKinds(objects), ...held];
}

/** Reads any of `deploy`, `Deployment`, `deployments.apps` and `deployment.v1.apps`. */
function findKind(text: string, objects: readonly ApiObject[]): KindInfo | undefined {
  const [name = '', ...rest] = text.toLowerCase().split('.');
  const group = rest.join('.').replace(/^v\d\w*(\.|$)/, '');
  const fits = ({ kind, plural, shortNames, apiVersion }: KindInfo): boolean =>
    [kind, plural, ...shortNames].some((each) => String(each).toLowerCase() === name) &&
    (group === '' || group === apiGroup(apiVersion));
  return name === '' ? undefined : ([...builtInKinds.values()].find(fits) ?? customKinds(objects).find(fits));
}

export interface NamedTarget {
  /** As `kindOf` gives it. */
  readonly kind: string;
  readonly name: string;
  readonly namespaced: boolean;
}

/** Reads `deploy/web`, or returns an error text. `objects` make custom kinds known. */
export function parseTarget(text: string, objects: readonly ApiObject[] = []): NamedTarget | string {
  const [kind = '', name, ...rest] = text.split('/');
  if (!name || rest.length > 0) return `${quote(text)} is not of the form KIND/NAME, such as deploy/web`;
  const info = findKind(kind, objects);
  return info ? { kind: kindOf(info), name, namespaced: info.namespaced } : `there is no kind ${quote(kind)}`;
}

function orRefuse<T extends object>(parsed: T | string, flag?: string): T {
  if (typeof parsed === 'string') throw new LineError(flag ? `${flag}: ${parsed}` : parsed);
  return parsed;
}

export function namespaceOf(args: Arguments, context: LineContext): string {
  const namespace = args.text('namespace') ?? context.namespace;
  if (/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(namespace)) return namespace;
  throw new LineError(`${quote(namespace)} is not the name of a namespace`);
}

export function selectorOf(args: Arguments, flag: string): LabelSelector | undefined {
  const text = args.text(flag);
  return text ? orRefuse(parseLabelSelector(text), `--${flag}`) : undefined;
}

/** The objects in the files that `-f` names. */
export function readObjects(args: Arguments, context: LineContext): ApiObject[] {
  const paths = args.every('filename');
  if (paths.length === 0) throw new LineError('name the manifests with -f FILE');
  args.ignore('recursive');
  const namespace = namespaceOf(args, context);
  const objects = paths
    .flatMap((path) => context.readFile(path, namespace))
    .map((object) => (kindOf(object) === 'Secret' ? (withoutData(object) as ApiObject) : object));
  if (objects.length === 0) throw new LineError('its files hold no objects');
  const stray = objects.find(({ metadata }) => (metadata.namespace ?? namespace) !== namespace);
  if (stray && args.text('namespace') !== undefined)
    throw new LineError(
      `${stray.kind} ${quote(stray.metadata.name)} is in namespace ${stray.metadata.namespace}, not ${namespace}`,
    );
  return objects;
}

function named(kind: string, namespace: string | undefined, name: string): Target {
  if (name === '') throw new LineError('a name is empty');
  const scope = namespace === undefined ? { kind } : { kind, namespace };
  return name.endsWith('*') ? { ...scope, prefix: name.slice(0, -1) } : { ...scope, name };
}

const ALL = 'pods,rc,services,daemonsets,deployments,replicasets,statefulsets,hpa,cronjobs,jobs';

function kindsIn(text: string, context: LineContext): KindInfo[] {
  return (text === 'all' ? ALL : text).split(',').map((each) => {
    const info = findKind(each, context.objects);
    if (!info) throw new LineError(`there is no kind ${quote(each)}`);
    return info;
  });
}

/** `words` are those of the line that name objects. With `allByDefault`, a kind alone means all of that kind. */
export function readTargets(
  words: readonly string[],
  args: Arguments,
  context: LineContext,
  allByDefault = false,
): Target[] {
  const [first, ...names] = words;
  if (first === undefined) {
    if (args.every('filename').length === 0)
      throw new LineError('say which objects, such as deploy/web or pods -l app=web');
    return readObjects(args, context).map((object) =>
      named(kindOf(object), object.metadata.namespace, object.metadata.name),
    );
  }
  const namespace = namespaceOf(args, context);
  const everywhere = args.isOn('all-namespaces');
  const labelSelector = selectorOf(args, 'selector');
  const fields = args.text('field-selector');
  const fieldSelector = fields ? orRefuse(parseFieldSelector(fields), '--field-selector') : undefined;
  const selects = args.isOn('all') || labelSelector !== undefined || fieldSelector !== undefined;

  if (first.includes('/') || names.length > 0) {
    if (selects || everywhere) throw new LineError('give either names, or a selector, --all or -A, but not both');
    const targets = first.includes('/')
      ? words.map((word) => orRefuse(parseTarget(word, context.objects)))
      : kindsIn(first, context).flatMap((info) => names.map((name) => ({ ...info, kind: kindOf(info), name })));
    return targets.map(({ kind, namespaced, name }) => named(kind, namespaced ? namespace : undefined, name));
  }
  return kindsIn(first, context).map((info) => {
    if (!selects && !allByDefault) throw new LineError(`say which ${info.plural}: a name, -l SELECTOR or --all`);
    const kind = kindOf(info);
    const unknown = fieldSelector?.find(({ field }) => !selectableFields(kind).includes(field));
    if (unknown)
      throw new LineError(
        `${info.plural} cannot be selected by ${unknown.field}, only by ${selectableFields(kind).join(', ')}`,
      );
    return {
      kind,
      ...(info.namespaced && !everywhere && { namespace }),
      ...(labelSelector && { labelSelector }),
      ...(fieldSelector && { fieldSelector }),
    };
  });
}

export function requireKinds(targets: readonly Target[], kinds: readonly string[], verb: string): readonly Target[] {
  const other = targets.find(({ kind }) => !kinds.includes(kind));
  if (other) throw new LineError(`${verb} works on ${kinds.join(', ')}, and not on a ${other.kind}`);
  return targets;
}
