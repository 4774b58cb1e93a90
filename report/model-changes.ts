// Why a trace that an earlier kubeweave saved may not fail again: the model now does what it then left out.
import { describeId } from '../invariants/wording.ts';
import type { Fact } from '../model/client/facts.ts';
import { idOf } from '../model/objects/kinds.ts';
import type { Replay } from '../traces/replay.ts';
import { MODEL_VERSION, type Trace } from '../traces/trace.ts';

/** The first version whose kubelets enforce limits, and read what a container refers to. */
const FIRST_WITH_CONTAINERS = 3;

function newBehaviourIn(fact: Fact): string | undefined {
  const pod = 'pod' in fact && describeId(idOf(fact.pod));
  if (fact.type === 'container-waiting' && fact.reason !== 'ImagePullBackOff')
    return `Kubelets now check what a container needs in order to start, and ${pod} cannot: ${fact.message}.`;
  if (fact.type === 'container-exited' && fact.cause === 'out-of-memory')
    return `Kubelets now enforce limits, and ${pod} is OOMKilled, as its kubeweave/usage exceeds its memory limit.`;
  if (fact.type === 'pod-over-limit')
    return `Kubelets now enforce limits, and ${pod} is evicted, as its kubeweave/usage exceeds a limit on its storage.`;
  return undefined;
}

/** Absent if the trace is of this model, or still fails in the same way. */
export function modelChange({ modelVersion, finding: saved }: Trace, { finding, steps }: Replay): string | undefined {
  if (modelVersion >= MODEL_VERSION || finding?.cause === saved.cause) return undefined;
  const facts = modelVersion < FIRST_WITH_CONTAINERS ? steps.flatMap((step) => step.facts) : [];
  const change = facts.map(newBehaviourIn).find(Boolean);
  const sentences = [
    'An earlier kubeweave saved this trace, and the model has changed since.',
    change,
    'Check the input again.',
  ];
  return sentences.filter(Boolean).join(' ');
}
