// Copies of objects, written out field by field. Every kind passes through here, so a spread would meet too many
// shapes to be optimised, and one shape for all also keeps the code that reads them fast.
import type { ApiObject, ObjectMeta } from './meta.ts';
import { fieldSet } from './edit.ts';

const SPEC_AND_STATUS_ONLY = fieldSet(`Pod Node Deployment ReplicaSet ReplicationController DaemonSet StatefulSet Job
  CronJob PodDisruptionBudget`);

export function withParts<T extends ApiObject>(
  kind: string,
  object: T,
  metadata: ObjectMeta,
  spec: unknown,
  status: unknown,
): T {
  if (!SPEC_AND_STATUS_ONLY.has(kind)) return { ...object, metadata, spec, status };
  return { apiVersion: object.apiVersion, kind: object.kind, metadata, spec, status } as T;
}

export function atVersion(metadata: ObjectMeta, resourceVersion: string): ObjectMeta {
  return {
    name: metadata.name,
    generateName: metadata.generateName,
    namespace: metadata.namespace,
    uid: metadata.uid,
    resourceVersion,
    generation: metadata.generation,
    creationTimestamp: metadata.creationTimestamp,
    deletionTimestamp: metadata.deletionTimestamp,
    deletionGracePeriodSeconds: metadata.deletionGracePeriodSeconds,
    labels: metadata.labels,
    annotations: metadata.annotations,
    ownerReferences: metadata.ownerReferences,
    finalizers: metadata.finalizers,
    managedFields: metadata.managedFields,
  };
}
