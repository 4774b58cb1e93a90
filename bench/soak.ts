// `npm run soak`: the stock model must pass every sound scenario and every generated cluster, and exercise every property.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { checkLoaded } from '../check/check.ts';
import { clusterProperties } from '../invariants/index.ts';
import { loadScenario } from '../manifests/load.ts';
import { searchCluster, shrunkFalseAlarm } from '../properties/false-alarms.ts';
import type { CheckResult } from '../report/result.ts';

const FOLDER = 'catalogue/scenarios/sound';
const OUT = '.kubeweave/soak';
const RUNS_PER_CLUSTER = 50;

const { values } = parseArgs({
  options: {
    /** Over all the files of FOLDER together. */
    runs: { type: 'string', default: '100000' },
    clusters: { type: 'string', default: '2000' },
    /** The first cluster's. Each next one has the next seed. */
    seed: { type: 'string', default: '1' },
  },
});
const seed = Number(values.seed);
const exercised = new Map(clusterProperties.filter((each) => !each.offByDefault).map(({ id }) => [id, 0]));
const excused = new Map<string, number>();
const sum = { runs: 0, steps: 0, undecided: 0, violations: 0 };

function count(name: string, result: CheckResult): void {
  console.log(
    `${result.verdict.padEnd(10)} ${name.padEnd(32)} ${result.runs} runs, ${result.steps} steps, ${result.undecided} undecided`,
  );
  for (const { finding, origin } of result.traces)
    console.log(`  run ${origin.run}: ${finding.property}: ${finding.message}`);
  for (const { id, exercised: runs } of result.properties) exercised.set(id, (exercised.get(id) ?? 0) + runs);
  for (const { assumption, runs } of result.excused) excused.set(assumption, (excused.get(assumption) ?? 0) + runs);
  sum.runs += result.runs;
  sum.steps += result.steps;
  sum.undecided += result.undecided;
  sum.violations += result.traces.length;
}

async function saveShrunk(cluster: number): Promise<void> {
  const alarm = await shrunkFalseAlarm(cluster, RUNS_PER_CLUSTER);
  if (!alarm) return;
  const path = `${OUT}/cluster-${cluster}.yaml`;
  mkdirSync(OUT, { recursive: true });
  writeFileSync(path, alarm.yaml);
  console.log(`${alarm.report}\nThe shrunk cluster is in ${path}.`);
}

const files = Number(values.runs) > 0 ? readdirSync(FOLDER) : [];
for (const file of files) {
  const runs = Math.ceil(Number(values.runs) / files.length);
  count(file, await checkLoaded(loadScenario([`${FOLDER}/${file}`], { runs, seed })));
}
for (let cluster = seed; cluster < seed + Number(values.clusters); cluster++) {
  const result = await searchCluster(cluster, RUNS_PER_CLUSTER);
  count(`cluster ${cluster}`, result);
  if (result.verdict === 'violation') await saveShrunk(cluster);
}

for (const [id, runs] of exercised) console.log(`${id.padEnd(28)} exercised in ${runs} runs`);
for (const [id, runs] of excused) console.log(`${id.padEnd(28)} excused ${runs} violations`);
console.log(`${sum.runs} runs, ${sum.steps} steps, ${sum.undecided} undecided, ${sum.violations} violations`);
const leftIdle = files.length > 0 && [...exercised.values()].includes(0);
if (sum.violations > 0 || leftIdle) process.exitCode = 1;
