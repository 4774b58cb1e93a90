#!/usr/bin/env node
// Starts the script that tools/build.ts makes. This is CommonJS, as Node's loader of ES modules is slow to start.
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');
const v8Flags = require('./v8-flags.js');

const LONG_AFTER_MS = 2500;
const dist = join(__dirname, '..', 'dist', '/');
const filename = join(dist, 'kubeweave.cjs');
const cache = join(dist, 'kubeweave.cache');

function startScript() {
  // V8 ignores a cache that another version of it wrote.
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
  script.runInThisContext()(require, pathToFileURL(dist).href, (specifier) => import(specifier));
  if (process.env.KUBEWEAVE_WRITE_CACHE) process.on('exit', () => writeFileSync(cache, script.createCachedData()));
  // Only now: a change of flags voids the cached code of whatever is still to load, Node's own modules too.
  else tuneCompiler();
}

function tuneCompiler() {
  const set = (flags) => flags.forEach((flag) => setFlagsFromString(flag));
  set(v8Flags.short);
  setTimeout(set, LONG_AFTER_MS, v8Flags.long).unref();
  process.once('worker', () => set(v8Flags.threads));
}

// The script is minified, so a readable stack needs the modules.
if (process.env.KUBEWEAVE_DEBUG) void import('../dist/cli/main.js');
else startScript();
