import { randomInt } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import * as live from '../../conformance/conform/conform.ts';
import { generatedScenario } from '../../conformance/conform/generate.ts';
import { formatRecording, readRecording, type Recording } from '../../conformance/conform/recording.ts';
import { Rig } from '../../conformance/conform/rig.ts';
import { conformanceText } from '../../conformance/conform/text.ts';
import { InputError } from '../../manifests/input-error.ts';
import { loadScenario } from '../../manifests/load.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { inputText } from '../../report/input-text.ts';
import { jsonText, printable } from '../../report/terminal.ts';
import { type Format, type ScenarioFlags, scenarioOptions } from '../flags.ts';
import { loadInput } from '../input.ts';
import { Exit, type Io, print, reasonOf } from '../io.ts';

export interface ConformFlags extends ScenarioFlags {
  readonly format: Format;
  readonly bin?: string;
  readonly record?: string;
  readonly against?: string;
  readonly kubelets?: boolean;
}

const EXITS = { same: Exit.ok, differs: Exit.violation, churn: Exit.undecided };
const DEFAULT_RUNS = 10;

function save(file: string, recording: Recording): void {
  try {
    writeFileSync(file, formatRecording(recording));
  } catch (error) {
    throw new InputError(`cannot save the recording: ${reasonOf(error)}`, { file });
  }
}

function asJson({ recording, comparisons, ...rest }: live.Conformance): object {
  const checkpoints = comparisons.map(({ after, outcome, differences, attempt }) => {
    return { after, outcome, differences, neededLag: outcome === 'same' && attempt > 0 };
  });
  return { ...rest, kubernetes: recording.kubernetes, checkpoints };
}

function refuseFlags(flags: ConformFlags, names: Partial<Record<keyof ConformFlags, string>>, why: string): void {
  for (const [name, flag] of Object.entries(names))
    if (flags[name as keyof ConformFlags] !== undefined) throw new InputError(why, { file: flag });
}

async function withKubelets(inputs: readonly string[], flags: ConformFlags, io: Io): Promise<Exit> {
  return (await import('../conform-kubelets.ts')).conformKubelets(inputs, flags, flags.runs ?? DEFAULT_RUNS, io);
}

async function conformInput(inputs: readonly string[], flags: ConformFlags, io: Io): Promise<Exit> {
  refuseFlags(flags, { runs: '--runs', seed: '--seed' }, 'is for generated scenarios, so it takes no input');
  const { bin, record, against } = flags;
  if (against) refuseFlags(flags, { record: '--record' }, 'needs a live run, and --against makes none');
  if (flags.kubelets) return withKubelets(inputs, flags, io);
  const loaded = loadInput(inputs, flags);
  const { scenario } = loaded;
  live.assertRunnable(scenario);
  print(io.stderr, (terminal) => inputText(terminal, loaded, false));
  const onCheckpoint = (after: string): void => {
    if (io.stderr.columns) print(io.stderr, ({ style }) => [style.dim(`running ${printable(after)}`)]);
  };
  const result = against
    ? await live.conformToRecording(scenario, readRecording(against))
    : await Rig.with({ ...scenario, bin }, (rig) => live.conform(rig, scenario, { toTheEnd: !!record, onCheckpoint }));
  if (flags.format === 'json') io.stdout.write(jsonText(asJson(result)));
  else print(io.stdout, (terminal) => conformanceText(terminal, result));
  if (record) save(record, result.recording);
  return EXITS[result.verdict];
}

async function conformGenerated(flags: ConformFlags, io: Io): Promise<Exit> {
  const ownFlags = { steps: '--do or --then', nodes: '--nodes', nodeSize: '--node-size', namespace: '-n' };
  refuseFlags(flags, { ...ownFlags, against: '--against' }, 'needs an input');
  if (flags.kubelets) return withKubelets([], flags, io);
  const { runs = DEFAULT_RUNS, bin, record } = flags;
  const seed = flags.seed === 'random' ? randomInt(2 ** 30) : (flags.seed ?? 1);
  const load = (text: string): Scenario => loadScenario([{ text }], scenarioOptions(flags)).scenario;
  const { kubernetes, settings } = load(generatedScenario(seed, flags.kubernetes));
  const counts = { same: 0, churn: 0, differs: 0 };
  const differing: object[] = [];
  await Rig.with({ kubernetes, settings, bin }, async (rig) => {
    for (let each = seed; each < seed + runs; each++) {
      const yaml = generatedScenario(each, kubernetes);
      const result = await live.conform(rig, load(yaml), { brisk: true, toTheEnd: !!record && differing.length === 0 });
      counts[result.verdict]++;
      print(io.stderr, ({ style }) => [style.dim(`seed ${each}: ${result.verdict}`)]);
      if (result.verdict !== 'differs') continue;
      if (record && differing.length === 0) save(record, result.recording);
      differing.push({ seed: each, yaml, ...asJson(result) });
      if (flags.format === 'json') continue;
      print(io.stdout, (terminal) => [...conformanceText(terminal, result), '', `# Seed ${each}`, yaml]);
    }
  });
  const verdict = counts.differs > 0 ? 'differs' : counts.same > 0 ? 'same' : 'churn';
  if (flags.format === 'json') io.stdout.write(jsonText({ verdict, kubernetes, seed, runs, counts, differing }));
  else {
    const tally = `${counts.same} the same, ${counts.churn} churning on both sides, ${counts.differs} different`;
    print(io.stdout, () => [`Scenarios from seed ${seed} on Kubernetes ${kubernetes}: ${tally}.`]);
  }
  return EXITS[verdict];
}

export function conform(inputs: readonly string[], flags: ConformFlags, io: Io): Promise<Exit> {
  return inputs.length > 0 ? conformInput(inputs, flags, io) : conformGenerated(flags, io);
}
