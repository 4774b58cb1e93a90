// The modules of one start of a program. A restart gets a new registry, so every module's state is wiped.
import Module, { isBuiltin } from 'node:module';
import { dirname } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { adaptLibraries, isShared } from '../libraries.ts';
import { type Code, nodeRequire } from './code.ts';
import type { Evaluation } from './compile.ts';
import { loadError } from './load-error.ts';
import type { Condition } from './resolve.ts';

/** Stands for Node's `module`. */
interface Loaded {
  exports: unknown;
  readonly id?: string;
  readonly filename?: string;
  readonly path?: string;
  readonly parent?: Loaded | null;
  readonly paths?: string[];
  readonly children?: Loaded[];
  require?: unknown;
  /** While it waits at the top level, or for a module that does. */
  pending?: Promise<void>;
}

/** The packages that the host stands in for, by name. `load` gives the exports of the real one. */
export type Provided = ReadonlyMap<string, (load: () => unknown) => unknown>;

const moduleExports = new WeakSet<object>();
const commonJsNamespaces = new WeakMap<object, object>();

const isNamespace = (exports: object): boolean =>
  moduleExports.has(exports) || Reflect.get(exports, Symbol.toStringTag) === 'Module';

/** What `import` gives. Only TypeScript that is compiled to CommonJS takes `exports.default` for the default export. */
function namespaceOf(exports: unknown, asNode: boolean): object {
  if (Object(exports) !== exports) return { default: exports };
  const object = exports as object;
  if (isNamespace(object) || (!asNode && Reflect.get(object, '__esModule'))) return object;
  let namespace = commonJsNamespaces.get(object);
  if (!namespace) {
    namespace = { default: exports };
    for (const name of Object.keys(object))
      if (name !== 'default')
        Object.defineProperty(namespace, name, { enumerable: true, get: () => Reflect.get(object, name) });
    commonJsNamespaces.set(object, namespace);
  }
  return namespace;
}

export class Registry {
  private readonly code: Code;
  private readonly provided: Provided;
  private readonly mainFile: string | undefined;
  private readonly cache: Record<string, Loaded | undefined> = Object.create(null);

  constructor(code: Code, provided: Provided, mainFile?: string) {
    this.code = code;
    this.provided = provided;
    this.mainFile = mainFile;
  }

  async import(specifier: string, from: string, asNode = false): Promise<object> {
    const loaded = this.load(String(specifier), from, 'import');
    await loaded.pending;
    return namespaceOf(loaded.exports, asNode);
  }

  private load(specifier: string, from: string, condition: Condition): Loaded {
    if (isBuiltin(specifier)) return { exports: this.builtIn(specifier) };
    const provide = this.provided.get(specifier);
    if (!provide) return this.loadFile(specifier, from, condition);
    return (this.cache[specifier] ??= { exports: provide(() => this.loadFile(specifier, from, condition).exports) });
  }

  private loadFile(specifier: string, from: string, condition: Condition): Loaded {
    const file = this.code.resolve(specifier, from, condition);
    const known = this.cache[file];
    if (known) return known;
    const shared = this.code.sharedExports(file);
    return shared ? (this.cache[file] = { exports: shared }) : this.evaluate(file, from);
  }

  private builtIn(specifier: string): unknown {
    if (!/^(node:)?module$/.test(specifier)) return nodeRequire(specifier);
    const createRequire = (from: string | URL): unknown =>
      this.requireFrom(String(from).startsWith('file:') ? fileURLToPath(from) : String(from));
    return new Proxy(Module, {
      get: (real, name) => (name === 'createRequire' ? createRequire : Reflect.get(real, name)),
    });
  }

  private requireFrom(file: string): unknown {
    const require = (specifier: string): unknown => {
      const { exports, pending } = this.load(specifier, file, 'require');
      if (!pending) return exports;
      throw loadError(
        `'${specifier}' awaits at its top level, so it cannot be required`,
        'ERR_REQUIRE_ASYNC_MODULE',
        file,
      );
    };
    require.resolve = (specifier: string): string =>
      isBuiltin(specifier) ? specifier : this.code.resolve(specifier, file, 'require');
    require.cache = this.cache;
    require.extensions = {};
    require.main = this.mainFile === undefined ? undefined : this.cache[this.mainFile];
    return require;
  }

  private evaluate(file: string, from: string): Loaded {
    const { run, form, hasModuleSyntax } = this.code.compile(file);
    const isMain = file === this.mainFile;
    const path = dirname(file);
    const parent = isMain ? null : (this.cache[from] ?? { exports: {} });
    const module: Loaded = {
      exports: {},
      id: isMain ? '.' : file,
      filename: file,
      path,
      parent,
      paths: [],
      children: [],
    };
    this.cache[file] = module;
    module.require = this.requireFrom(file);
    try {
      if (form === 'commonjs') run.call(module.exports, module.exports, module.require, module, file, path);
      else {
        const evaluation = run.call(module.exports, module.exports, module.require, module, this.helpersOf(file));
        module.pending = this.drive(evaluation as Evaluation, module, hasModuleSyntax)?.then(
          () => (module.pending = undefined),
        );
      }
    } catch (error) {
      this.cache[file] = undefined;
      throw error;
    }
    if (isShared(file) && !module.pending) adaptLibraries(module.exports as object);
    return module;
  }

  /** What transform.ts has the code call. */
  private helpersOf(file: string): object {
    const asNode = this.code.project.isModule(file);
    const { code, mainFile } = this;
    return {
      namespaceOf: (exports: unknown) => namespaceOf(exports, asNode),
      importModule: (specifier: string) => this.import(specifier, file, asNode),
      first: (value: unknown) => value,
      meta: {
        get url() {
          return pathToFileURL(file).href;
        },
        filename: file,
        dirname: dirname(file),
        main: file === mainFile,
        resolve: (specifier: string) => pathToFileURL(code.resolve(specifier, file, 'import')).href,
      },
    };
  }

  /** Runs a module to its end. Gives a promise only if it has to wait, so that `require` can load the rest. */
  private drive(evaluation: Evaluation, module: Loaded, isModule: boolean): Promise<void> | undefined {
    const file = module.filename as string;
    const condition = this.code.project.isModule(file) || !/\.c?tsx?$/.test(file) ? 'import' : 'require';
    const follow = (first: ReturnType<Evaluation['next']>): Promise<void> | undefined => {
      for (let step = first; ;) {
        if (isModule) moduleExports.add(module.exports as object);
        if (step instanceof Promise) return step.then(follow);
        if (step.done) return undefined;
        // One that is known already has ended, or is among those that wait for this one.
        const isKnown = !isBuiltin(step.value) && this.isLoaded(step.value, file, condition);
        const imported = this.load(step.value, file, condition);
        if (imported.pending && !isKnown) return imported.pending.then(() => follow(evaluation.next(imported.exports)));
        step = evaluation.next(imported.exports);
      }
    };
    return follow(evaluation.next());
  }

  private isLoaded(specifier: string, from: string, condition: Condition): boolean {
    return !this.provided.has(specifier) && this.cache[this.code.resolve(specifier, from, condition)] !== undefined;
  }
}
