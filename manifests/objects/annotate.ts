// The `annotate` option: gives `kubeweave/` annotations to objects by name or by label, so that no chart has to be edited.
import { produce } from 'immer';
import type { Path } from '../../model/kinds/validation/errors.ts';
import { matchesPattern } from '../../model/environment/operations/edits.ts';
import { kindOf, podTemplateOf } from '../../model/objects/kinds.ts';
import { type ApiObject, controllerOf, type Labels } from '../../model/objects/meta.ts';
import { parseLabelSelector } from '../../model/objects/selector-syntax.ts';
import { matchesSelector } from '../../model/objects/selectors.ts';
import { InputError } from '../input-error.ts';
import { parseTarget } from '../lines/targets.ts';
import type { Options } from '../options/options.ts';
import { annotationProblem, holderOf } from './annotations.ts';

const PREFIX = 'kubeweave/';

/** `KIND/NAME`, where the name may hold `*`, or a label selector. Gives an error text for neither. */
function matcherOf(target: string, all: readonly ApiObject[]): ((object: ApiObject) => boolean) | string {
  if (/[=!(]/.test(target)) {
    const selector = parseLabelSelector(target);
    if (typeof selector === 'string') return selector;
    const labelsOf = (object: ApiObject): (Labels | undefined)[] => [
      object.metadata.labels,
      podTemplateOf(object)?.metadata?.labels,
    ];
    return (object) => labelsOf(object).some((labels) => matchesSelector(selector, labels));
  }
  const named = parseTarget(target, all);
  if (typeof named === 'string') return `${named}, nor a selector such as app=web`;
  return (object) => kindOf(object) === named.kind && matchesPattern(named.name, object.metadata.name);
}

function withAnnotation(object: ApiObject, holder: Path, key: string, value: string): ApiObject {
  return produce(object, (draft) => {
    type Fields = Record<string | number, unknown>;
    const path = [...holder, 'metadata', 'annotations'];
    path.reduce((parent, field) => (parent[field] ??= {}) as Fields, draft as Fields)[key] = value;
  });
}

export class Annotator {
  private readonly options: Options;
  /** `TARGET KEY` of each annotation that some object has taken. */
  private readonly used = new Set<string>();

  constructor(options: Options) {
    this.options = options;
  }

  /** In a dump, what a workload owns is annotated with it, so that its template does not look changed. */
  annotate(objects: readonly ApiObject[]): ApiObject[] {
    const byUid = new Map(objects.map((object) => [object.metadata.uid, object]));
    const result = [...objects];
    for (const [target, annotations] of Object.entries(this.options.annotate ?? {})) {
      const matches = matcherOf(target, objects);
      if (typeof matches === 'string') throw new InputError(matches, this.options.placeOf('annotate', target));
      const isOwned = (object: ApiObject, depth = 2): boolean => {
        const owner = byUid.get(controllerOf(object)?.uid ?? '');
        return owner !== undefined && (matches(owner) || (depth > 1 && isOwned(owner, depth - 1)));
      };
      for (const [given, value] of Object.entries(annotations)) {
        const key = given.startsWith(PREFIX) ? given : PREFIX + given;
        const problem = annotationProblem(key, value);
        if (problem) throw new InputError(`${key}: ${problem}`, this.options.placeOf('annotate', target, given));
        for (const [index, object] of result.entries()) {
          const holder = holderOf(object, key);
          if (!holder || !(matches(object) || isOwned(object))) continue;
          result[index] = withAnnotation(object, holder, key, value);
          this.used.add(`${target} ${given}`);
        }
      }
    }
    return result;
  }

  /** A fact that reached nothing would let a check pass without it. */
  refuseUnused(): void {
    for (const [target, annotations] of Object.entries(this.options.annotate ?? {})) {
      const unused = Object.keys(annotations).find((key) => !this.used.has(`${target} ${key}`));
      if (unused === undefined) continue;
      const place = this.options.placeOf('annotate', target, unused);
      throw new InputError(`${target} matches no object of the input that can take ${unused}`, place);
    }
  }
}
