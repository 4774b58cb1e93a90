// `kubectl autoscale`, and the load that an autoscaler reacts to.
import type { Target } from '../../model/environment/operations/operation.ts';
import { SCALABLE } from '../../model/objects/apps.ts';
import { AUTOSCALER } from '../../model/objects/autoscaling.ts';
import { builtInKinds } from '../../model/objects/kinds.ts';
import { amountOf } from '../../model/objects/quantity.ts';
import { isQuantity } from '../../model/objects/schema/decode.ts';
import type { LineContext, Verb } from './context.ts';
import { readTargets, requireKinds } from './targets.ts';
import { type Arguments, LineError, quote } from './words.ts';

function oneWorkload(verb: string, args: Arguments, context: LineContext): Target & { name: string } {
  const [target, ...others] = readTargets(args.words.splice(0), args, context);
  if (target?.name === undefined || others.length > 0) throw new LineError(`${verb} takes one workload, by name`);
  if (verb !== 'load' || builtInKinds.has(target.kind)) requireKinds([target], SCALABLE, verb);
  return { ...target, name: target.name };
}

const load: Verb = (args, context) => {
  const cpu = args.words.length > 1 ? args.words.pop() : undefined;
  if (cpu === undefined || !isQuantity(cpu) || amountOf('cpu', cpu) < 0 || amountOf('cpu', cpu) > 1e12)
    throw new LineError(`write load deploy/NAME and then CPU such as 500m or 2${cpu ? `, not ${quote(cpu)}` : ''}`);
  return { verb: 'load', targets: [oneWorkload('load', args, context)], millicores: amountOf('cpu', cpu) };
};

function metricOf(name: string, text: string | undefined): object[] {
  if (text === undefined) return [];
  const percent = /^(\d+)%$/.exec(text)?.[1];
  if (!percent && !isQuantity(text))
    throw new LineError(`--${name} takes a percentage such as 70% or a quantity, not ${quote(text)}`);
  // kubectl reads a bare number as millicores or mebibytes.
  const averageValue = /^[\d.]+$/.test(text) ? text + (name === 'cpu' ? 'm' : 'Mi') : text;
  const target = percent
    ? { type: 'Utilization', averageUtilization: Number(percent) }
    : { type: 'AverageValue', averageValue };
  return [{ type: 'Resource', resource: { name, target } }];
}

const autoscale: Verb = (args, context) => {
  const minReplicas = args.integer('min', 1);
  const maxReplicas = args.integer('max', 1);
  if (maxReplicas === undefined) throw new LineError('autoscale needs --max');
  const percent = args.integer('cpu-percent', 1);
  const metrics = [
    ...metricOf('cpu', percent === undefined ? args.text('cpu') : `${percent}%`),
    ...metricOf('memory', args.text('memory')),
  ];
  const named = args.text('name');
  const { kind, namespace, name } = oneWorkload('autoscale', args, context);
  const scaleTargetRef = { apiVersion: builtInKinds.get(kind)?.apiVersion, kind, name };
  const spec = { scaleTargetRef, minReplicas, maxReplicas, metrics };
  const metadata = { name: named ?? name, namespace };
  return { verb: 'create', objects: [{ apiVersion: 'autoscaling/v2', kind: AUTOSCALER, metadata, spec }] };
};

export const scalingVerbs: Readonly<Record<string, Verb>> = { load, autoscale };
