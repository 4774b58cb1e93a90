// The defaults that workloads share. Upstream: defaults.go in pkg/apis/apps/v1, batch/v1 and core/v1.
import { fieldSet, fill, type Json, omitEmpty, withFields, within } from '../../objects/edit.ts';
import type { ApiObject, Labels } from '../../objects/meta.ts';
import { templateDefaults } from './pod.ts';

const OMITTED = fieldSet('minReadySeconds paused volumeClaimTemplates');
export function workloadDefaults(spec: Json, defaults: Json): Json {
  return within(fill(omitEmpty(spec, OMITTED), defaults), 'template', templateDefaults);
}

export function rollingDefaults(given: Json, bounds: Json): Json {
  const strategy = fill(given, { type: 'RollingUpdate' });
  // Under another type, bounds that are given in part are completed with zeros.
  if (strategy.type !== 'RollingUpdate')
    return within(strategy, 'rollingUpdate', (each) => fill(each, { maxUnavailable: 0, maxSurge: 0 }));
  return within(fill(strategy, { rollingUpdate: bounds }), 'rollingUpdate', (each) => fill(each, bounds));
}

export function templateLabels(spec: unknown): Labels | undefined {
  return (spec as { template?: { metadata?: { labels?: Labels } } } | undefined)?.template?.metadata?.labels;
}

/** Without labels of its own, a Job or ReplicationController takes its template's. */
export function withTemplateLabels<T extends ApiObject>(object: T): T {
  if (object.metadata.labels) return object;
  return withFields(object, { metadata: fill(object.metadata, { labels: templateLabels(object.spec) }) });
}
