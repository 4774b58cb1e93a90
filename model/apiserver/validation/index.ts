// The API server's validation of defaulted objects: metadata for every kind, and the spec of the modelled ones.
import type { Kinds } from '../../objects/kinds.ts';
import type { ApiObject } from '../../objects/meta.ts';
import { checkDefinition } from '../custom/definition.ts';
import {
  checkDaemonSet,
  checkDeployment,
  checkReplicaSet,
  checkReplicationController,
  checkStatefulSet,
  checkStatefulSetUpdate,
  keepsSelector,
} from './apps.ts';
import { checkAutoscaler } from './autoscaling.ts';
import { checkCronJob, checkCronJobName, checkJob, checkJobName, checkJobUpdate } from './batch.ts';
import { checkBudget, checkNode, checkNodeUpdate, checkPriorityClass, checkPriorityClassUpdate } from './cluster.ts';
import { checkEndpoints, checkSlice, checkSliceUpdate } from './endpoints.ts';
import { all, at, cached, type Errors, fail, NONE, required } from './errors.ts';
import { checkMetadata, checkMetadataUpdate } from './metadata.ts';
import { checkPod, checkPodUpdate } from './pod.ts';
import { checkService, checkServiceUpdate } from './service.ts';
import {
  checkLimitRange,
  checkNamespace,
  checkResourceQuota,
  checkResourceQuotaUpdate,
  checkSecret,
} from './tenancy.ts';
import {
  checkAttachment,
  checkClaim,
  checkClaimUpdate,
  checkStorageClass,
  checkStorageClassUpdate,
  checkVolume,
  checkVolumeUpdate,
} from './storage.ts';
import { checkWebhooks } from './webhooks.ts';

export { type FieldError, formatPath } from './errors.ts';

interface Rules<T> {
  create(object: T): Errors;
  update(next: T, previous: T): Errors;
}

/** Rules for a kind whose spec says it all. An update that keeps the spec costs one comparison. */
function specRules<T extends ApiObject & { spec: object }>(
  check: (spec: T['spec']) => Errors,
  checkChange: (next: T['spec'], previous: T['spec'], old: T) => Errors = () => NONE,
  checkName: (object: T) => Errors = () => NONE,
): Rules<T> {
  const checkSpec = (spec: T['spec']): Errors => at('spec', spec ? check(spec) : required(undefined));
  return {
    create(object) {
      const errors = checkSpec(object.spec);
      return errors.length > 0 ? errors : checkName(object);
    },
    update(next, previous) {
      if (next.spec === previous.spec) return NONE;
      const errors = checkSpec(next.spec);
      return errors.length > 0 ? errors : at('spec', checkChange(next.spec, previous.spec, previous));
    },
  };
}

const table: { readonly [K in keyof Kinds]?: Rules<Kinds[K]> } = {
  Pod: specRules(cached(checkPod), checkPodUpdate),
  ReplicaSet: specRules(checkReplicaSet, keepsSelector),
  ReplicationController: specRules(checkReplicationController),
  Deployment: specRules(checkDeployment, keepsSelector),
  DaemonSet: specRules(checkDaemonSet, keepsSelector),
  StatefulSet: specRules(cached(checkStatefulSet), checkStatefulSetUpdate),
  HorizontalPodAutoscaler: specRules(checkAutoscaler),
  Job: specRules(checkJob, checkJobUpdate, checkJobName),
  CronJob: specRules(cached(checkCronJob), undefined, checkCronJobName),
  Service: { create: checkService, update: checkServiceUpdate },
  Endpoints: { create: checkEndpoints, update: checkEndpoints },
  EndpointSlice: { create: checkSlice, update: checkSliceUpdate },
  Namespace: { create: checkNamespace, update: checkNamespace },
  Secret: { create: checkSecret, update: checkSecret },
  ResourceQuota: { create: checkResourceQuota, update: checkResourceQuotaUpdate },
  LimitRange: { create: checkLimitRange, update: checkLimitRange },
  PersistentVolumeClaim: specRules(checkClaim, checkClaimUpdate),
  PersistentVolume: specRules(checkVolume, checkVolumeUpdate),
  StorageClass: { create: checkStorageClass, update: checkStorageClassUpdate },
  VolumeAttachment: specRules(checkAttachment),
  Node: { create: checkNode, update: checkNodeUpdate },
  PodDisruptionBudget: { create: checkBudget, update: checkBudget },
  PriorityClass: { create: checkPriorityClass, update: checkPriorityClassUpdate },
};
const rules = (new Map(Object.entries(table)) as Map<string, Rules<ApiObject>>)
  .set('MutatingWebhookConfiguration', { create: checkWebhooks, update: checkWebhooks })
  .set('ValidatingWebhookConfiguration', { create: checkWebhooks, update: checkWebhooks })
  .set('CustomResourceDefinition', { create: checkDefinition, update: checkDefinition });

/** The rules trust the types. The loader has checked those of a manifest; a user's controller can send anything. */
function undecodable(error: unknown): Errors {
  if (error instanceof TypeError) return fail('a field has the wrong type');
  throw error;
}

export function validate(kind: string, object: ApiObject): Errors {
  try {
    return all(at('metadata', checkMetadata(kind, object.metadata)), rules.get(kind)?.create(object) ?? NONE);
  } catch (error) {
    return undecodable(error);
  }
}

/** `previous` is taken to be valid: only what differs from it is looked at. */
export function validateUpdate(kind: string, next: ApiObject, previous: ApiObject): Errors {
  try {
    const errors = at('metadata', checkMetadataUpdate(next.metadata, previous.metadata));
    return all(errors, rules.get(kind)?.update(next, previous) ?? NONE);
  } catch (error) {
    return undecodable(error);
  }
}
