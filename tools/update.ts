// `npm run update`: rewrites the confirmed controllers, the saved traces that no longer replay,
// the scripts' expected output, and the docs' generated blocks.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { checkLoaded } from '../check/check.ts';
import { writeTrace } from '../check/trace-files.ts';
import { confirmedModule } from '../conformance/conform/confirmed.ts';
import { loadScenario } from '../manifests/load.ts';
import { parseTrace } from '../traces/read-trace.ts';
import { MODEL_VERSION } from '../traces/trace.ts';
import { kiviFiles } from '../catalogue/kivi/files.ts';
import { savedTraces, verdictOn } from '../catalogue/saved.ts';

/** A few failures take more than the default budget. */
const MOST_RUNS = 20_000;

writeFileSync('catalogue/confirmed.ts', await confirmedModule('conformance/scenarios'));

for (const saved of savedTraces('.')) {
  const verdict = await verdictOn(saved);
  if (verdict === 'reproduced') continue;
  const { path, input, bugs, property } = saved;
  if (existsSync(path) && parseTrace(readFileSync(path, 'utf8'), path).modelVersion < MODEL_VERSION) {
    console.error(`${path}: ${verdict}. An earlier release saved it, so users have its like: it must reproduce`);
    process.exitCode = 1;
    continue;
  }
  const loaded = loadScenario([input], { bugs, properties: [property], runs: MOST_RUNS, failFast: true, workers: 1 });
  const [trace] = (await checkLoaded(loaded)).traces;
  if (trace) {
    writeTrace(path, trace);
    console.log(`rewrote ${path} (it was: ${verdict}): ${trace.finding.length} steps. ${trace.finding.message}`);
  } else {
    console.error(`${path}: the search no longer breaks ${property} on ${input}`);
    process.exitCode = 1;
  }
}

// Imported only now, since the docs show what was just written.
const { generatedFiles } = await import('./manual/generated.ts');
for (const { path, written, current } of [...(await generatedFiles('.')), ...kiviFiles('.')]) {
  if (written === current) continue;
  writeFileSync(path, current);
  console.log(`rewrote ${path}`);
}
