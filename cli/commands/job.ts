import { stringify } from 'yaml';
import { seedOf } from '../../check/check.ts';
import { jobManifests, type JobOptions } from '../../check/shards/job.ts';
import { packCheck } from '../../check/shards/packed-check.ts';
import { NO_BUDGET, refuseExhaustive } from '../../check/shards/run.ts';
import { InputError } from '../../manifests/input-error.ts';
import { jsonText } from '../../report/terminal.ts';
import type { ScenarioFlags } from '../flags.ts';
import { loadInput } from '../input.ts';
import { Exit, type Io, warn } from '../io.ts';
import { packageVersion } from '../package.ts';

export interface JobFlags extends ScenarioFlags, JobOptions {
  readonly format: 'yaml' | 'json';
}

export function job(inputs: readonly string[], flags: JobFlags, io: Io): Exit {
  if (flags.out !== undefined) throw new InputError('the pods save no traces: give it to merge', { file: '--out' });
  const loaded = loadInput(inputs, flags);
  const { search, scenario } = loaded;
  refuseExhaustive(loaded);
  if (search.runs === undefined && search.time === undefined) warn(io, NO_BUDGET);
  if (scenario.controller)
    warn(
      io,
      `the image must hold ${scenario.command ?? scenario.controller}, and what that imports, under its working folder`,
    );

  const seed = seedOf(search);
  const { shards, image, parallelism, memory } = flags;
  const options = { shards, image, parallelism, memory, name: flags.name, workers: search.workers };
  const { name, manifests } = jobManifests(packCheck(loaded, seed, packageVersion()), options);
  if (flags.format === 'json') {
    io.stdout.write(jsonText({ apiVersion: 'v1', kind: 'List', items: manifests }));
    return Exit.ok;
  }
  const header = [
    `# A check with seed ${seed}. Once the Job has ended:`,
    `#   kubectl logs -l kubeweave/check=${name} --tail=-1 | kubeweave merge -`,
    `#   kubectl delete job,configmap -l kubeweave/check=${name}\n`,
  ];
  // kubectl reads YAML 1.1, where a bare `on` is no string.
  const style = { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false } as const;
  io.stdout.write(header.join('\n') + manifests.map((manifest) => stringify(manifest, style)).join('---\n'));
  return Exit.ok;
}
