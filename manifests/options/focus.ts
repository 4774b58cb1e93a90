// `--focus deploy/web,ns/shop`.
import { quote } from '../../model/kinds/validation/errors.ts';
import { idOf, kindOf } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { InputError } from '../input-error.ts';
import { parseTarget } from '../lines/parse-line.ts';
import { unknown } from '../nearest.ts';
import type { Options } from './options.ts';

/** A name means the object in the scenario's namespace, or else those of that name in any other. */
export function focusOf(options: Options, objects: readonly ApiObject[], namespace: string): string[] {
  const ids = (options.focus ?? []).flatMap((text, index) => {
    const refuse = (cause: string): never => {
      throw new InputError(cause, options.placeOf('focus', index));
    };
    const target = parseTarget(text, objects);
    if (typeof target === 'string') return refuse(target);
    const { kind, name } = target;
    const ofKind = objects.filter((object) => kindOf(object) === kind);
    const names = new Set(ofKind.map(({ metadata }) => metadata.name));
    if (kind === 'Namespace') for (const { metadata } of objects) if (metadata.namespace) names.add(metadata.namespace);
    if (!names.has(name))
      refuse(names.size > 0 ? unknown(kind, name, [...names]) : `the input has no ${kind}, so no ${quote(text)}`);
    if (kind === 'Namespace') return `Namespace/${name}`;
    const named = ofKind.filter(({ metadata }) => metadata.name === name);
    const near = named.filter(({ metadata }) => metadata.namespace === namespace);
    return (near.length > 0 ? near : named).map(idOf);
  });
  return [...new Set(ids)];
}
