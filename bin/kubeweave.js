#!/usr/bin/env node
// Starts the scripts that tools/build.ts makes. This is CommonJS, as Node's loader of ES modules is slow to start.
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');
const v8Flags = require('./v8-flags.js');

const LONG_AFTER_MS = 2500;
const dist = join(__dirname, '..', 'dist', '/');
const distUrl = pathToFileURL(dist).href;
const writesCache = Boolean(process.env.KUBEWEAVE_WRITE_CACHE);
const loaded = new Map();

/** A script requires Node's modules as it starts, and few checks use these. */
const SELDOM_USED = ['node:child_process', 'node:zlib'];

function requireForScript(name) {
  if (SELDOM_USED.includes(name)) return new Proxy({}, { get: (_, member) => require(name)[member] });
  return name.startsWith('./') ? (loaded.get(name) ?? runScript(name)).exports : require(name);
}

function runScript(name) {
  const filename = join(dist, 'scripts', name);
  const cache = `${filename}.cache`;
  // V8 ignores a cache that another version of it wrote.
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
  const module = { exports: {} };
  loaded.set(name, module);
  script.runInThisContext()(requireForScript, module, distUrl, (specifier) => import(specifier));
  if (writesCache) process.on('exit', () => writeFileSync(cache, script.createCachedData()));
  return module;
}

function start() {
  runScript('./main.js');
  // Only now: a change of flags voids the cached code of whatever is still to load, Node's own modules too.
  if (!writesCache) tuneCompiler();
}

function tuneCompiler() {
  const set = (flags) => flags.forEach((flag) => setFlagsFromString(flag));
  set(v8Flags.short);
  setTimeout(set, LONG_AFTER_MS, v8Flags.long).unref();
  process.once('worker', () => set(v8Flags.threads));
}

// The scripts are minified, so a readable stack needs the modules.
if (process.env.KUBEWEAVE_DEBUG) void import('../dist/cli/main.js');
else start();
