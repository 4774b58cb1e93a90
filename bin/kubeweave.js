#!/usr/bin/env node
// Starts the script that tools/build.ts makes. V8 ignores a cache that another version of it wrote.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setImmediate } from 'node:timers';
import { fileURLToPath, URL } from 'node:url';
import { Script } from 'node:vm';

const dist = new URL('../dist/', import.meta.url);
const filename = fileURLToPath(new URL('kubeweave.cjs', dist));
const cache = new URL('kubeweave.cache', dist);

const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
const require = createRequire(filename);
script.runInThisContext()(require, dist.href, (specifier) => import(specifier));

if (process.env.KUBEWEAVE_WRITE_CACHE) {
  process.on('exit', () => writeFileSync(cache, script.createCachedData()));
} else if (process.versions.v8.startsWith('11.')) {
  // Node 20 optimises so early that a short check spends half of its time on code that it will not run again.
  setImmediate(() => require('node:v8').setFlagsFromString('--interrupt-budget=600000'));
}
