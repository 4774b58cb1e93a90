// Rewrites an expression in Kubernetes' CEL into what the evaluator takes.
import type { ASTNode } from '@marcbachmann/cel-js';

/** The evaluator has no namespaces, so `sets.contains` is registered as `sets_contains`. */
const NAMESPACED =
  /^(sets\.(contains|equivalent|intersects)|strings\.quote|ip\.isCanonical|format\.(dns|qualifiedName|labelValue|uri|uuid|byte|date).*)$/;
const RENAMED: ReadonlyMap<string, string> = new Map([
  ['matches', 'matchesRe2'],
  ['existsOne', 'exists_one'],
]);
const ESCAPED: Readonly<Record<string, string>> = { underscores: '__', dot: '.', dash: '-', slash: '/' };

/** `x__dash__y` is the field `x-y`, and `__namespace__` the one whose name is a keyword. */
function unescaped(name: string): string {
  if (/^__[a-z]+__$/.test(name)) return name.slice(2, -2);
  return name.replace(/__(underscores|dot|dash|slash)__/g, (_, word: string) => ESCAPED[word] ?? '');
}

/** `reads` receives each variable, alone and with the field that is selected from it. */
export function translate(root: ASTNode, reads: Set<string>): string {
  const list = (nodes: readonly ASTNode[]): string => nodes.map(print).join(', ');

  function select([parent, name]: readonly [ASTNode, string], optional: boolean): string {
    if (parent.op === 'id') reads.add(`${parent.args}.${name}`);
    return `${print(parent)}[${optional ? '?' : ''}${JSON.stringify(unescaped(name))}]`;
  }

  function method([name, receiver, args]: readonly [string, ASTNode, ASTNode[]]): string {
    const printed = args.map(print);
    const [first, second, body] = printed;
    if (receiver.op === 'id' && NAMESPACED.test(`${receiver.args}.${name}`))
      return `${receiver.args}_${name}(${printed.join(', ')})`;
    const target = print(receiver);
    const renamed = RENAMED.get(name) ?? name;
    if (name === 'optMap' || name === 'optFlatMap') {
      const mapped = `cel.bind(${first}, __found.value(), ${name === 'optMap' ? `optional.of(${second})` : second})`;
      return `cel.bind(__found, ${target}, __found.hasValue() ? dyn(${mapped}) : dyn(optional.none()))`;
    }
    const bound = (inner: string | undefined): string =>
      `cel.bind(${first}, __pair[0], cel.bind(${second}, __pair[1], ${inner}))`;
    if (args.length === 3 && name === 'transformList') return `pairsOf(${target}).map(__pair, ${bound(body)})`;
    if (args.length === 3 && /^(all|exists|exists_one)$/.test(renamed))
      return `pairsOf(${target}).${renamed}(__pair, ${bound(body)})`;
    return `${target}.${renamed}(${printed.join(', ')})`;
  }

  function print(node: ASTNode): string {
    switch (node.op) {
      case 'value':
        return `(${node.input.slice(node.start, node.end)})`;
      case 'id':
        reads.add(node.args);
        return node.args;
      case '.':
      case '.?':
        return select(node.args, node.op === '.?');
      case '[]':
      case '[?]':
        return `${print(node.args[0])}${node.op.slice(0, -1)}${print(node.args[1])}]`;
      case 'call': {
        const [name, args] = node.args;
        // The evaluator's own `has` takes only a chain of plain fields.
        return name === 'has' && args[0]?.op === '.'
          ? `${select(args[0].args, true)}.hasValue()`
          : `${name}(${list(args)})`;
      }
      case 'rcall':
        return method(node.args);
      case 'list':
        return `[${list(node.args)}]`;
      case 'map':
        return `{${node.args.map((entry) => entry.map(print).join(': ')).join(', ')}}`;
      case '?:':
        return `(${print(node.args[0])} ? ${print(node.args[1])} : ${print(node.args[2])})`;
      case '!_':
      case '-_':
        return `(${node.op.charAt(0)}${print(node.args)})`;
      default:
        return `(${node.args.map(print).join(` ${node.op} `)})`;
    }
  }

  return print(root);
}
