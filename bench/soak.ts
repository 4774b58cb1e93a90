// `npm run soak [-- RUNS [SEED]]`: the stock model must pass every sound scenario, and exercise every property.
import { readdirSync } from 'node:fs';
import { checkLoaded } from '../check/check.ts';
import { clusterProperties } from '../invariants/index.ts';
import { loadScenario } from '../manifests/load.ts';

const FOLDER = 'catalogue/scenarios/sound';
const [total = 100_000, seed = 1] = process.argv.slice(2).map(Number);
const files = readdirSync(FOLDER);
const exercised = new Map(clusterProperties.filter((each) => !each.offByDefault).map(({ id }) => [id, 0]));
const sum = { runs: 0, steps: 0, undecided: 0, violations: 0 };

for (const file of files) {
  const result = await checkLoaded(
    loadScenario([`${FOLDER}/${file}`], { runs: Math.ceil(total / files.length), seed }),
  );
  console.log(
    `${result.verdict.padEnd(10)} ${file.padEnd(32)} ${result.runs} runs, ${result.steps} steps, ${result.undecided} undecided`,
  );
  for (const { finding, origin } of result.traces)
    console.log(`  run ${origin.run}: ${finding.property}: ${finding.message}`);
  for (const { id, exercised: runs } of result.properties) exercised.set(id, (exercised.get(id) ?? 0) + runs);
  sum.runs += result.runs;
  sum.steps += result.steps;
  sum.undecided += result.undecided;
  sum.violations += result.traces.length;
}

for (const [id, runs] of exercised) console.log(`${id.padEnd(28)} exercised in ${runs} runs`);
console.log(`${sum.runs} runs, ${sum.steps} steps, ${sum.undecided} undecided, ${sum.violations} violations`);
if (sum.violations > 0 || [...exercised.values()].includes(0)) process.exitCode = 1;
