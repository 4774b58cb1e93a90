// A check as a Kubernetes Indexed Job. The whole check travels packed in ConfigMaps, so the pod's arguments hold none
// of the user's text, in which the kubelet would expand $(NAME).
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../manifests/input-error.ts';
import type { Loaded } from '../../manifests/input.ts';
import { reasonOf } from '../errors.ts';
import { compress, expand, isOfRelease, type PackedCheck, packedCheckSchema, unpackCheck } from './packed-check.ts';

export interface JobOptions {
  readonly shards: number;
  readonly image: string;
  readonly name?: string;
  readonly parallelism?: number;
  /** Threads, and so cores, of each pod. */
  readonly workers?: number;
  readonly memory?: string;
}

const MOUNT = '/input';
const PART = /^part-\d+$/;
/** A ConfigMap holds 1 MiB, but `kubectl apply` copies it, in base64, into an annotation of at most 256 KiB. */
const BYTES_PER_MAP = 180 * 1024;
/** Each result repeats the input, in base64, in a log that the kubelet rotates at 10 MiB. */
const LARGEST_INPUT = 3 * 2 ** 20;
const RETRIES = 3;
const BAD_INPUT = 2;

function jobSpec(options: JobOptions, labels: object, maps: readonly string[]): object {
  const { shards, image, parallelism = shards, workers = 1, memory = `${workers}Gi` } = options;
  const container = {
    name: 'shard',
    image,
    command: ['kubeweave'],
    args: ['check', '--packed', MOUNT, '--shard', `auto/${shards}`, '--workers', `${workers}`, '--defer-verdict'],
    resources: { requests: { cpu: `${workers}`, memory }, limits: { memory } },
    volumeMounts: [{ name: 'input', mountPath: MOUNT, readOnly: true }],
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
  };
  return {
    completionMode: 'Indexed',
    completions: shards,
    parallelism,
    backoffLimitPerIndex: RETRIES,
    podFailurePolicy: {
      rules: [
        { action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] },
        { action: 'FailJob', onExitCodes: { containerName: container.name, operator: 'In', values: [BAD_INPUT] } },
      ],
    },
    template: {
      metadata: { labels },
      spec: {
        restartPolicy: 'Never',
        automountServiceAccountToken: false,
        enableServiceLinks: false,
        securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
        containers: [container],
        volumes: [{ name: 'input', projected: { sources: maps.map((name) => ({ configMap: { name } })) } }],
      },
    },
  };
}

/** The ConfigMaps, and last the Job. */
export function jobManifests(check: PackedCheck, options: JobOptions): { name: string; manifests: object[] } {
  const bytes = compress(check);
  if (bytes.length > LARGEST_INPUT) {
    throw new InputError(
      `the input packs to ${(bytes.length / 2 ** 20).toFixed(1)} MiB, and a Job takes ${LARGEST_INPUT / 2 ** 20}: ` +
        "a larger one's results would not fit in a pod's log. Leave out what makes no pods, such as big ConfigMaps",
    );
  }
  const digest = createHash('sha256').update(bytes).update(JSON.stringify(options)).digest('hex').slice(0, 10);
  const { name = `kubeweave-${digest}` } = options;
  const labels = { 'app.kubernetes.io/name': 'kubeweave', 'kubeweave/check': name };
  const maps = Array.from({ length: Math.ceil(bytes.length / BYTES_PER_MAP) }, (_, index) => {
    const part = `part-${String(index + 1).padStart(2, '0')}`;
    const data = bytes.subarray(index * BYTES_PER_MAP, (index + 1) * BYTES_PER_MAP).toString('base64');
    const metadata = { name: `${name}-${part}`, labels };
    return { apiVersion: 'v1', kind: 'ConfigMap', metadata, immutable: true, binaryData: { [part]: data } };
  });
  const names = maps.map(({ metadata }) => metadata.name);
  const job = {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name, labels },
    spec: jobSpec(options, labels, names),
  };
  return { name, manifests: [...maps, job] };
}

/** In the pod: the check, from the folder where its ConfigMaps are mounted. */
export function readPacked(folder: string, version: string): Loaded {
  let parts: Buffer[];
  try {
    const names = readdirSync(folder).filter((name) => PART.test(name));
    parts = names.sort().map((name) => readFileSync(join(folder, name)));
  } catch (error) {
    throw new InputError(reasonOf(error), { file: folder });
  }
  if (parts.length === 0) throw new InputError('holds no check that `kubeweave job` has packed', { file: folder });
  const check = expand(Buffer.concat(parts), packedCheckSchema, 'the packed check', folder) as PackedCheck;
  if (isOfRelease(check, version)) return unpackCheck(check);
  const cause = `another release of kubeweave (${check.version}, model ${check.modelVersion}) packed this check`;
  throw new InputError(`${cause}: build the image from the release that prints the Job`, { file: folder });
}
