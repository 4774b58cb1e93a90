// Sets a workload's replicas from its pods' CPU and memory, through the scale subresource.
// Upstream: pkg/controller/podautoscaler/horizontal.go. Custom and external metrics are taken to be on target.
// Upstream polls. The watches here only say when a poll could find something new.
import type { Context } from '../../client/context.ts';
import { type Controller, type Handlers, watch } from '../../client/controller.ts';
import { SCALABLE } from '../../objects/apps.ts';
import { AUTOSCALER, type HorizontalPodAutoscaler, scaleTargetOf } from '../../objects/autoscaling.ts';
import { deepEqual } from '../../objects/equality.ts';
import { idOf } from '../../objects/kinds.ts';
import { type ApiObject, isTerminating, keyOf } from '../../objects/meta.ts';
import { isReady, type Pod } from '../../objects/pod.ts';
import { matchesSelector } from '../../objects/selectors.ts';
import type { ControllerDefinition } from '../definition.ts';
import { amend, lookAgain, type Memory, type Track } from './memory.ts';
import { isSilent } from './recommend.ts';
import { type AutoscalerPolicies, reconcile } from './reconcile.ts';
import { autoscalerSettings, tuningOf } from './settings.ts';

export const AUTOSCALER_CONTROLLER = 'horizontal-pod-autoscaler-controller';

function looksTheSame(previous: Pod, next: Pod): boolean {
  return (
    previous.metadata.labels === next.metadata.labels &&
    previous.metadata.annotations === next.metadata.annotations &&
    previous.status?.phase === next.status?.phase &&
    previous.status?.containerStatuses === next.status?.containerStatuses &&
    isTerminating(previous) === isTerminating(next) &&
    isReady(previous) === isReady(next)
  );
}

function watches(kinds: readonly string[], period: number): Controller<Memory>['watches'] {
  const wake = (context: Context<Memory>, concerns: (track: Track) => boolean): void => {
    for (const [key, track] of context.memory) if (concerns(track)) lookAgain(context, key, period);
  };
  const podChanged = ({ metadata: { namespace, labels } }: Pod, context: Context<Memory>): void =>
    wake(context, (track) => track.namespace === namespace && matchesSelector(track.selector, labels));
  const targetChanged = (object: ApiObject, context: Context<Memory>): void => {
    const id = idOf(object);
    wake(context, ({ target }) => target === id);
  };
  const targetHandlers = (isCustom: boolean): Handlers<ApiObject, Memory> => ({
    add: targetChanged,
    update(previous, next, context) {
      // A custom resource has its selector in its status.
      if (isCustom || previous.spec !== next.spec) targetChanged(next, context);
    },
    delete: targetChanged,
  });
  const autoscalerHandlers: Handlers<HorizontalPodAutoscaler, Memory> = {
    add(autoscaler, context) {
      const key = keyOf(autoscaler);
      const target = scaleTargetOf(autoscaler).id;
      const { namespace } = autoscaler.metadata;
      context.memory.set(key, { namespace, target, lookedAt: context.now, recommendations: [], rescales: [] });
      lookAgain(context, key, period);
    },
    update(previous, next, context) {
      const key = keyOf(next);
      const isEcho = previous !== next && previous.spec === next.spec;
      if (isEcho && deepEqual(next.status, context.memory.get(key)?.status)) return;
      amend(context, key, { target: scaleTargetOf(next).id });
      lookAgain(context, key, period);
    },
    delete(autoscaler, context) {
      const key = keyOf(autoscaler);
      context.memory.delete(key);
      context.cancelTimer(key);
      wake(context, ({ rivals }) => rivals?.includes(key) ?? false);
    },
  };
  const nodeChanged = (_node: ApiObject, context: Context<Memory>): void => wake(context, () => true);
  return [
    watch(AUTOSCALER, autoscalerHandlers),
    watch<'Pod', Memory>('Pod', {
      add: podChanged,
      update(previous, next, context) {
        if (context.memory.size === 0 || looksTheSame(previous, next)) return;
        if (previous.metadata.labels !== next.metadata.labels) podChanged(previous, context);
        podChanged(next, context);
      },
      delete: podChanged,
    }),
    watch<'Node', Memory>('Node', {
      add: nodeChanged,
      update(previous, next, context) {
        if (isSilent(previous) !== isSilent(next)) nodeChanged(next, context);
      },
      delete: nodeChanged,
    }),
    ...kinds
      .filter((kind) => SCALABLE.includes(kind) || kind.includes('.'))
      .map((kind) => watch(kind, targetHandlers(kind.includes('.')))),
  ];
}

export const autoscalerController: ControllerDefinition<{ autoscaler: AutoscalerPolicies }> = {
  name: AUTOSCALER_CONTROLLER,
  aliases: ['horizontalpodautoscaling'],
  summary:
    "Sets a workload's replicas from the CPU and memory that its pods use, within a range and at a bounded rate.",
  omits: "Pods, Object and External metrics, which are taken to be on target; Events, and the conditions' messages.",
  settings: autoscalerSettings,
  needs: [AUTOSCALER],
  create({ autoscaler: policies }, { settings, kinds }) {
    const tuning = tuningOf(settings);
    const controller: Controller<Memory> = {
      name: AUTOSCALER_CONTROLLER,
      watches: watches(kinds, tuning.period),
      memory: () => new Map(),
      sync: (key, sync) => reconcile(key, sync, policies, tuning),
    };
    return controller as Controller;
  },
};
