// An entry file and all that it imports, as one function. Calling it again starts every module afresh.
import { readFile } from 'node:fs/promises';
import { createRequire, isBuiltin, SourceMap, type SourceMapPayload } from 'node:module';
import { dirname, extname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runInThisContext } from 'node:vm';
import { build, type BuildFailure, type Loader, type Plugin, transform } from 'esbuild';
import { InputError } from '../../manifests/input-error.ts';
import { API_HOST } from './sandbox/model-request.ts';
import { CLIENT_NODE } from './client-node.ts';

export interface Bundle {
  /** The packages that it takes from `evaluate`'s `provided`. */
  readonly shared: ReadonlySet<string>;
  readonly exportsDefault: boolean;
  /** Gives the entry's exports. */
  evaluate(provided: ReadonlyMap<string, object>): Promise<{ default?: unknown }>;
  locate(frame: string): string;
}

const SCRIPT = 'kubeweave-bundle.js';
const ENTRY = 'kubeweave-entry';
const SHARED = new RegExp(`^(${CLIENT_NODE}(/.*)?|kubeweave)$`);
const OWN_PATH = /import\.meta|__dirname|__filename|require\.main/;
const LOADERS: Readonly<Record<string, Loader>> = { '.ts': 'ts', '.mts': 'ts', '.cts': 'ts', '.tsx': 'tsx' };

/** In a bundle, each module would otherwise take the bundle's path for its own. */
async function withOwnPath(path: string, entry: string): Promise<{ contents: string; loader: Loader } | undefined> {
  const source = await readFile(path, 'utf8');
  if (!OWN_PATH.test(source)) return undefined;
  const [url, file, folder] = [pathToFileURL(path).href, path, dirname(path)].map((text) => JSON.stringify(text));
  const define = {
    ...{ 'import.meta.url': url, 'import.meta.filename': file, 'import.meta.dirname': folder },
    ...{ __filename: file, __dirname: folder },
    ...(path === entry && { 'import.meta.main': '__isMain' }),
  } as Record<string, string>;
  const loader = LOADERS[extname(path)] ?? 'js';
  // `require.main === module` is how a CommonJS file asks whether it is the program.
  const asked =
    path === entry
      ? source.replace(/require\.main\s*===?\s*module|module\s*===?\s*require\.main/g, '__isMain')
      : source;
  const { code } = await transform(asked, { loader, define, sourcefile: path, sourcemap: 'inline' });
  return { contents: code, loader: 'js' };
}

function hostPlugin(entry: string, shared: Set<string>): Plugin {
  return {
    name: 'kubeweave',
    setup(plugin) {
      plugin.onResolve({ filter: /^[^./]/ }, ({ path }) => {
        if (SHARED.test(path)) shared.add(path);
        return SHARED.test(path) || isBuiltin(path) ? { path, namespace: 'host' } : undefined;
      });
      plugin.onLoad({ filter: /./, namespace: 'host' }, ({ path }) => ({
        contents: `module.exports = __host(${JSON.stringify(path)})`,
      }));
      plugin.onLoad({ filter: /\.node$/ }, ({ path }) => ({
        contents: `module.exports = __host(${JSON.stringify(path)})`,
      }));
      plugin.onLoad({ filter: /\.[cm]?[jt]sx?$/, namespace: 'file' }, ({ path }) => withOwnPath(path, entry));
    },
  };
}

function refusalOf(error: unknown, file: string): InputError {
  const [first] = (error as Partial<BuildFailure>).errors ?? [];
  const { location } = first ?? {};
  const isInSource = location && !location.file.includes(ENTRY);
  return new InputError(
    first?.text ?? String(error),
    isInSource ? { file: location.file, line: location.line } : { file },
  );
}

/** A process of its own: what it writes to `env` or `exitCode` is gone after a restart. */
function processFor(entry: string, isMain: boolean): NodeJS.Process {
  const { KUBECONFIG, ...inherited } = process.env;
  const env = { ...inherited, KUBERNETES_SERVICE_HOST: API_HOST, KUBERNETES_SERVICE_PORT: '443' };
  const own: Record<PropertyKey, unknown> = {
    env,
    argv: [process.execPath, isMain ? entry : SCRIPT],
    exitCode: undefined,
  };
  return new Proxy(process, {
    get: (real, name) => (Object.hasOwn(own, name) ? own[name] : Reflect.get(real, name)),
    set: (_real, name, value) => Reflect.set(own, name, value),
  });
}

type Main = (...values: unknown[]) => Promise<void>;

export async function bundle(entry: string, name: string): Promise<Bundle> {
  const shared = new Set<string>();
  const { outputFiles, metafile } = await build({
    stdin: {
      contents: `import * as entry from ${JSON.stringify(entry)}; __deliver(entry);`,
      resolveDir: dirname(entry),
      sourcefile: ENTRY,
    },
    ...{ bundle: true, write: false, format: 'esm', platform: 'node', target: `node${process.versions.node}` },
    ...{ outfile: SCRIPT, sourcemap: 'external', sourcesContent: false, metafile: true, logLevel: 'silent' },
    define: { 'import.meta': '{}' },
    plugins: [hostPlugin(entry, shared)],
  } as const).catch((error: unknown) => Promise.reject(refusalOf(error, name)));
  const [mapText = '', code = ''] = ['.map', '.js'].map(
    (end) => outputFiles.find(({ path }) => path.endsWith(end))?.text,
  );
  const map = new SourceMap(JSON.parse(mapText) as SourceMapPayload);
  const isCommonJs = Object.entries(metafile.inputs).some(
    ([path, { format }]) => resolve(path) === entry && format === 'cjs',
  );
  // A file that exports its controller may also start it when it is the program, which would make two.
  const exportsDefault = isCommonJs
    ? /module\.exports\s*=\s*[^\s{]|exports\.default\s*=/.test(await readFile(entry, 'utf8'))
    : /export\s+default\b|\bas\s+default\b|export\s*\{\s*default\b/.test(await readFile(entry, 'utf8'));

  // esbuild copies a package's exports at each import, and client-node has thousands.
  const body = code
    .replace(/^#!.*/, '')
    .replace(/var __toESM = \(mod, isNodeMode, target\) =>/, '$& __namespaces.get(mod) ??');
  const parameters = 'require, process, __host, __namespaces, __deliver, __isMain';
  const strict = isCommonJs ? '' : '"use strict";';
  const main = runInThisContext(`(async function (${parameters}) {${strict}{\n${body}\n}})`, {
    filename: SCRIPT,
  }) as Main;
  const require = createRequire(entry);
  const namespaces = new WeakMap<object, object>();
  return {
    shared,
    exportsDefault,
    async evaluate(provided) {
      const own = processFor(entry, !exportsDefault);
      const host = (path: string): unknown =>
        provided.get(path) ?? (/^(node:)?process$/.test(path) ? own : require(path));
      for (const exports of provided.values())
        if (!namespaces.has(exports)) namespaces.set(exports, { default: exports, ...exports });
      let exports = {};
      await main(require, own, host, namespaces, (given: object) => (exports = given), !exportsDefault);
      return exports;
    },
    locate: (frame) =>
      frame.replace(/kubeweave-bundle\.js:(\d+):(\d+)/, (_all, line: string, column: string) => {
        const found = map.findEntry(Number(line) - 2, Number(column) - 1);
        if (!('originalSource' in found) || /^host:|kubeweave-entry/.test(found.originalSource)) return 'node:bundle';
        return `${resolve(found.originalSource)}:${found.originalLine + 1}:${found.originalColumn + 1}`;
      }),
  };
}
