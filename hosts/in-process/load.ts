// The user's code in each of its forms, as a program that can be started any number of times.
import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as ClientNode from '@kubernetes/client-node';
import { InputError } from '../../manifests/input-error.ts';
import { DEFAULT_START } from '../../model/objects/time.ts';
import { Guest, type Host } from './sandbox/guest.ts';
import { runUntilParked } from './sandbox/index.ts';
import type { Bundle } from './bundle.ts';
import { CLIENT_NODE, loadClientNode, modelConfig, resolveFrom } from './client-node.ts';
import * as library from './define.ts';
import type { Program } from './program.ts';
import { cachedKinds, WorkQueue } from './reconciler.ts';

const specOf = (code: unknown): library.ControllerSpec<unknown> | undefined =>
  (code as Partial<library.Controller> | undefined)?.kubeweaveController;

function starter(code: unknown, client: typeof ClientNode | undefined): Program['start'] {
  return (link, adopt) => {
    const spec = specOf(code);
    if (spec) return adopt(new WorkQueue(spec, link));
    // A class is not for us to call: the file has started what it needs.
    const isFunction = typeof code === 'function' && !/^class\b/.test(String(code));
    return isFunction && client ? (code as (config: unknown) => unknown)(modelConfig(client)) : undefined;
  };
}

export async function programOf(code: library.ControllerCode): Promise<Program> {
  const spec = specOf(code);
  if (!spec && typeof code !== 'function')
    throw new InputError('expected a file, a defineController or a function that takes a KubeConfig', {
      file: 'controller',
    });
  const client = spec ? undefined : await loadClientNode(resolve('package.json'));
  return { name: 'controller', cached: spec ? cachedKinds(spec) : [], start: starter(code, client) };
}

const nothing = (): void => {};
const NOWHERE: Host = {
  now: () => DEFAULT_START,
  setAlarm: nothing,
  clearAlarm: nothing,
  serve: nothing,
  print: nothing,
  refused: nothing,
};

/** A CommonJS file's `exports.default` is one level further down. */
function defaultOf(exports: { default?: unknown }): unknown {
  return (exports.default as { default?: unknown } | undefined)?.default ?? exports.default;
}

/** What the file exports decides which informers its process has. Whatever goes wrong here does again in a run. */
async function peek(evaluate: () => ReturnType<Bundle['evaluate']>, patience: number): Promise<unknown> {
  const guest = new Guest(NOWHERE, '');
  let code: unknown;
  await runUntilParked(guest, () => void evaluate().then((exports) => (code = defaultOf(exports)), nothing), patience);
  guest.fate ??= { how: 'killed' };
  return code;
}

export async function programInFile(name: string, patience: number): Promise<Program> {
  if (!statSync(name, { throwIfNoEntry: false })?.isFile())
    throw new InputError('there is no such controller file; name another with --controller', { file: name });
  const file = realpathSync(name);
  const { evaluate, shared, exportsDefault, locate } = await (await import('./bundle.ts')).bundle(file, name);
  const provided = new Map<string, object>([['kubeweave', library]]);
  const paths = [...shared].filter((path) => path.startsWith(CLIENT_NODE));
  let client = paths.length > 0 ? await loadClientNode(file) : undefined;
  for (const path of paths) provided.set(path, (await import(pathToFileURL(resolveFrom(file, path)).href)) as object);

  const code = exportsDefault ? await peek(() => evaluate(provided), patience) : undefined;
  if (typeof code === 'function') client ??= await loadClientNode(file);
  const spec = specOf(code);
  return {
    name,
    cached: spec ? cachedKinds(spec) : [],
    start: async (link, adopt) => starter(defaultOf(await evaluate(provided)), client)(link, adopt),
    locate,
  };
}
