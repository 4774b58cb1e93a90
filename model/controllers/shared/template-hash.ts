// The hash that names a ReplicaSet or a ControllerRevision. Its value differs from upstream's ComputeHash.
import { hashText, hashValue, nameToken } from '../../objects/equality.ts';
import type { PodTemplate } from '../../objects/pod.ts';

/** Seven characters spell all 32 bits. */
const HASH_LENGTH = 7;

/** The same for equal templates, in every run. A collision count gives the template another hash. */
export function templateHash(template: PodTemplate, collisionCount = 0): string {
  return nameToken(hashText(String(collisionCount), hashValue(template)), HASH_LENGTH);
}
