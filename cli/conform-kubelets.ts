// `conform --kubelets`.
import { randomInt } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { compareKubelets } from '../conformance/kubelet/compare.ts';
import { runOnRealKubelets } from '../conformance/kubelet/containment.ts';
import { generatedKubeletScenario } from '../conformance/kubelet/generate.ts';
import { whyKubeletsCannotRun } from '../conformance/kubelet/isolate.ts';
import { formatKubeletRecording, readKubeletRecording } from '../conformance/kubelet/recording.ts';
import { plural } from '../invariants/wording.ts';
import { InputError } from '../manifests/input-error.ts';
import { loadScenario } from '../manifests/load.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import { inputText } from '../report/input-text.ts';
import { jsonText } from '../report/terminal.ts';
import type { ConformFlags } from './commands/conform.ts';
import { scenarioOptions } from './flags.ts';
import { loadInput } from './input.ts';
import { Exit, type Io, print, reasonOf } from './io.ts';

type Case = Readonly<{ scenario: Scenario; seed?: number; yaml?: string }>;

function casesOf(inputs: readonly string[], flags: ConformFlags, runs: number, io: Io): Case[] {
  if (inputs.length > 0) {
    const loaded = loadInput(inputs, flags);
    print(io.stderr, (terminal) => inputText(terminal, loaded, false));
    return [{ scenario: loaded.scenario }];
  }
  const first = flags.seed === 'random' ? randomInt(2 ** 30) : (flags.seed ?? 1);
  return Array.from({ length: runs }, (_, index) => {
    const yaml = generatedKubeletScenario(first + index);
    return { seed: first + index, yaml, scenario: loadScenario([{ text: yaml }], scenarioOptions(flags)).scenario };
  });
}

/** `runs` is how many scenarios to generate if there is no input. */
export async function conformKubelets(
  inputs: readonly string[],
  flags: ConformFlags,
  runs: number,
  io: Io,
): Promise<Exit> {
  const { bin, record, against, format } = flags;
  const cases = casesOf(inputs, flags, runs, io);
  const scenarios = cases.map(({ scenario }) => scenario);
  const obstacle = scenarios.map(whyKubeletsCannotRun).find(Boolean);
  if (obstacle) throw new InputError(obstacle, { file: '--kubelets' });
  if (!against) print(io.stderr, ({ style }) => [style.dim('Starting real kubelets. Their clock is the real one.')]);
  const recordings = against ? [readKubeletRecording(against)] : await runOnRealKubelets(scenarios, { bin });

  const results = recordings.flatMap((recording, index) => {
    const { scenario, seed, yaml } = cases[index] ?? {};
    return scenario ? { seed, yaml, recording, differences: compareKubelets(scenario, recording) } : [];
  });
  const differing = results.filter(({ differences }) => differences.length > 0);
  const kubernetes = scenarios[0]?.kubernetes;
  if (format === 'json') {
    const verdict = differing.length > 0 ? 'differs' : 'same';
    io.stdout.write(jsonText({ verdict, kubernetes, runs: results.length, differing }));
  } else {
    print(io.stdout, (terminal) => [
      ...differing.flatMap(({ seed, yaml = '', differences }) => [
        ...differences.flatMap((difference) => terminal.hanging(terminal.style.red('✗ '), difference)),
        ...(seed === undefined ? [] : ['', `# Seed ${seed}`, yaml]),
      ]),
      `The model did what the kubelets of Kubernetes ${kubernetes} did in ${results.length - differing.length} of ${plural(results.length, 'scenario')}.`,
    ]);
  }
  const saved = (inputs.length > 0 ? results : differing)[0];
  try {
    if (record && saved) writeFileSync(record, formatKubeletRecording(saved.recording));
  } catch (error) {
    throw new InputError(`cannot save the recording: ${reasonOf(error)}`, { file: record ?? '--record' });
  }
  return differing.length > 0 ? Exit.violation : Exit.ok;
}
