// Pods of a dump that crash or cannot pull their image would do so again. Their controller carries an annotation that
// says so, and passes it on to each pod that it makes from the same template.
import { Annotation } from './annotations.ts';
import { hashValue } from './equality.ts';
import type { ApiObject, Labels } from './meta.ts';
import type { PodTemplate } from './pod.ts';

/** Without labels, tolerations and affinity, to which controllers add. */
function fingerprint({ metadata, spec }: PodTemplate): number {
  return hashValue([metadata?.annotations ?? {}, spec.containers, spec.initContainers ?? [], spec.volumes ?? []]);
}

/** The annotation for a controller whose pods of this template behave as `behaviour` says. */
export function failingTemplate(template: PodTemplate, behaviour: Labels): Labels {
  return {
    [Annotation.failingTemplate]: new URLSearchParams({ hash: `${fingerprint(template)}`, ...behaviour }).toString(),
  };
}

/** The annotations of a pod that `owner` makes from `template`. */
export function podAnnotations(owner: ApiObject, template: PodTemplate): Labels | undefined {
  const own = template.metadata?.annotations;
  const noted = owner.metadata.annotations?.[Annotation.failingTemplate];
  if (noted === undefined) return own;
  const { hash, ...behaviour } = Object.fromEntries(new URLSearchParams(noted));
  return hash === `${fingerprint(template)}` ? { ...behaviour, ...own } : own;
}
