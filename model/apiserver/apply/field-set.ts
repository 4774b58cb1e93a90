// Sets of fields, held in the form that `managedFields` shows (FieldsV1): a tree whose leaves are members.
// A node with children is a member too if it has the child `.`. The empty set is `undefined`.

export interface FieldTree {
  readonly [element: string]: FieldTree | undefined;
}
export type FieldSet = FieldTree | undefined;

const SELF = '.';
export const MEMBER: FieldTree = Object.freeze({});

export function isMember(set: FieldSet): boolean {
  return set === MEMBER || (set !== undefined && (SELF in set || Object.keys(set).length === 0));
}

/** Takes over `children`, which holds no empty set. */
export function nodeOf(member: boolean, children: Record<string, FieldTree> | undefined): FieldSet {
  if (!children) return member ? MEMBER : undefined;
  if (member) children[SELF] = MEMBER;
  return children;
}

function combine(member: boolean, elements: FieldTree, child: (element: string) => FieldSet): FieldSet {
  let children: Record<string, FieldTree> | undefined;
  for (const element in elements) {
    const set = element === SELF ? undefined : child(element);
    if (set) (children ??= {})[element] = set;
  }
  return nodeOf(member, children);
}

export function union(a: FieldSet, b: FieldSet): FieldSet {
  if (!a || !b || a === b) return a ?? b;
  return combine(isMember(a) || isMember(b), { ...a, ...b }, (element) => union(a[element], b[element]));
}

export function intersection(a: FieldSet, b: FieldSet): FieldSet {
  if (!a || !b) return undefined;
  return combine(isMember(a) && isMember(b), b, (element) => intersection(a[element], b[element]));
}

export function difference(a: FieldSet, b: FieldSet): FieldSet {
  if (!a || !b) return a;
  return combine(isMember(a) && !isMember(b), a, (element) => difference(a[element], b[element]));
}

/** Without the members of `cut`, and all that is under them. */
export function without(set: FieldSet, cut: FieldSet): FieldSet {
  if (!set || !cut) return set;
  return isMember(cut) ? undefined : combine(isMember(set), set, (element) => without(set[element], cut[element]));
}

/** The set of some dotted paths. */
export function fieldsAt(...paths: string[]): FieldSet {
  const one = (path: string): FieldTree => path.split('.').reduceRight((set, name) => ({ [`f:${name}`]: set }), MEMBER);
  return paths.map(one).reduce(union, undefined);
}

export function spell(element: string): string {
  const text = element.slice(2);
  if (element.startsWith('f:')) return `.${text}`;
  return element.startsWith('v:') ? `[=${text}]` : `[${text.slice(1, -1).replace(/"(\w+)":/g, '$1=')}]`;
}

/** As a conflict names them: `.spec.containers[name="main"].image`. */
export function pathsOf(set: FieldSet, prefix = ''): string[] {
  const below = Object.entries(set ?? {}).flatMap(([element, child]) =>
    element === SELF ? [] : pathsOf(child, prefix + spell(element)),
  );
  return isMember(set) ? [prefix, ...below] : below;
}
