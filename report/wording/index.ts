// Every component's wording. A new one adds a line here.
import type { Fact } from '../../model/client/facts.ts';
import { addonWording } from './addons.ts';
import { apiServerWording } from './api-server.ts';
import { autoscalerWording } from './autoscaler.ts';
import { clockWording } from './clock.ts';
import { controllerWording } from './controllers.ts';
import { deschedulerWording } from './descheduler.ts';
import { electionWording } from './election.ts';
import { faultWording } from './faults.ts';
import { helmWording } from './helm.ts';
import { informerWording } from './informers.ts';
import { kubectlWording } from './kubectl.ts';
import { kubeletWording } from './kubelet.ts';
import type { Remark, Scene, Wording } from './remark.ts';
import { schedulerWording } from './scheduler.ts';
import { serviceWording } from './services.ts';
import { userControllerWording } from './user-controller.ts';
import { volumeWording } from './volumes.ts';

/** Several may have something to say of one fact, in this order. */
const wordings: readonly Wording[] = [
  addonWording,
  apiServerWording,
  autoscalerWording,
  clockWording,
  controllerWording,
  deschedulerWording,
  electionWording,
  faultWording,
  helmWording,
  informerWording,
  kubectlWording,
  kubeletWording,
  schedulerWording,
  serviceWording,
  userControllerWording,
  volumeWording,
];

type Word = (fact: Fact, scene: Scene) => Remark | undefined;

/** What became of a request is told after what it wrote, and admission's charge after what it was for. */
function inTellingOrder(facts: readonly Fact[]): Fact[] {
  const from = facts.findIndex(({ type }) => type === 'request');
  const to = facts.findLastIndex(({ type }) => type === 'write') + 1;
  if (from < 0 || to <= from) return [...facts];
  const rank = (fact: Fact): number =>
    fact.type === 'request' ? 2 : fact.type === 'write' && fact.change.kind === 'ResourceQuota' ? 1 : 0;
  return [...facts.slice(0, from), ...facts.slice(from, to).sort((a, b) => rank(a) - rank(b)), ...facts.slice(to)];
}

export function remarksOn(scene: Scene): Remark[] {
  return inTellingOrder(scene.facts).flatMap((fact) =>
    wordings.flatMap((wording) => (wording[fact.type] as Word | undefined)?.(fact, scene) ?? []),
  );
}
