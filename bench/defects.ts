// `npm run bench:defects [-- ID...]`: how often the default budget finds each defect, and how small it shrinks.
// With `--input FILE`, on that input in place of each defect's own scenario.
import { parseArgs } from 'node:util';
import { shrink } from '../explorer/shrink.ts';
import { sampler } from '../explorer/sampler.ts';
import { Tally } from '../explorer/tally.ts';
import { nodesOf } from '../model/environment/size.ts';
import { catalogue, loadFailure } from '../properties/catalogue.ts';
import { modelLauncher } from '../traces/run.ts';
import { median } from './measure.ts';

const SEEDS = 20;
const { values, positionals: only } = parseArgs({ options: { input: { type: 'string' } }, allowPositionals: true });
const launcher = modelLauncher();

console.log('| defect | found | median runs | most runs | most steps | most nodes |\n|---|---|---|---|---|---|');
for (const failure of catalogue.filter(({ id }) => only.length === 0 || only.includes(id))) {
  const { id } = failure;
  const { scenario } = loadFailure({ ...failure, input: values.input ?? failure.input });
  const found: { runs: number; steps: number; nodes: number }[] = [];
  for (let seed = 1; seed <= SEEDS; seed++) {
    const sample = sampler(launcher, scenario, seed);
    const tally = new Tally({ failFast: true });
    while (tally.spent < 1) tally.add(await sample(tally.runs));
    for (const failure of tally.failures.values()) {
      const shrunk = await shrink(launcher, { scenario, ...failure });
      found.push({ runs: tally.runs, steps: shrunk.finding.length, nodes: nodesOf(shrunk.scenario).length });
    }
  }
  const most = (field: keyof (typeof found)[number]): number => Math.max(0, ...found.map((each) => each[field]));
  const cells = [
    `${found.length}/${SEEDS}`,
    median(found.map(({ runs }) => runs)),
    most('runs'),
    most('steps'),
    most('nodes'),
  ];
  console.log(`| \`${id}\` | ${cells.join(' | ')} |`);
  if (found.length < SEEDS - 1) process.exitCode = 1;
}
