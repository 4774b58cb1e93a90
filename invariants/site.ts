// The field of a manifest that a remedy is about. Reports point at its line, or at the nearest that was written.
import type { Path } from '../model/kinds/validation/errors.ts';
import { idOf } from '../model/objects/kinds.ts';
import type { ApiObject } from '../model/objects/meta.ts';

export interface Site {
  /** The id of the object to change, if it is not the violation's own. */
  readonly object?: string;
  /** Whether `path` starts at the pod's spec, wherever the object's kind keeps that. */
  readonly inPod?: boolean;
  readonly path: Path;
}

/** Stands for the descheduler's policy, which is no object of the cluster. */
export const DESCHEDULER_POLICY = 'DeschedulerPolicy/descheduler';

export function inSpec(...path: Path): Site {
  return { path: ['spec', ...path] };
}

export function inSpecOf(object: ApiObject, ...path: Path): Site {
  return { object: idOf(object), ...inSpec(...path) };
}

export function inPodSpec(...path: Path): Site {
  return { inPod: true, path };
}

export function inPodMetadata(object: ApiObject, ...path: Path): Site {
  const job = object.kind === 'CronJob' ? ['spec', 'jobTemplate'] : [];
  const template = object.kind === 'Pod' ? [] : [...job, 'spec', 'template'];
  return { object: idOf(object), path: [...template, 'metadata', ...path] };
}

/** Where a workload says how many pods a rollout may take away. */
export function maxUnavailableSite({ kind }: ApiObject): Site {
  if (kind === 'Rollout') return inSpec('strategy', 'canary', 'maxUnavailable');
  return inSpec(kind === 'Deployment' ? 'strategy' : 'updateStrategy', 'rollingUpdate', 'maxUnavailable');
}
