// A pod's resize subresource. Upstream: `podResizeStrategy` in pkg/registry/core/pod, and `ValidatePodResize`.
import { all, at, each, type Errors, NONE, refuse } from '../../kinds/validation/errors.ts';
import { isSame } from '../../kinds/validation/immutable.ts';
import { checkPod } from '../../kinds/validation/pod.ts';
import { withFields } from '../../objects/edit.ts';
import { type Container, isMirror, type Pod } from '../../objects/pod.ts';
import { qosClassOf } from '../../objects/resources.ts';
import type { ApiServerPolicies } from '../server.ts';

/** The minor number of the first release that serves it. */
export const FIRST_TO_RESIZE = 33;

const LISTS = ['containers', 'initContainers'] as const;

const namesOf = (containers: readonly Container[] = []): string => containers.map(({ name }) => name).join();

/** Of all that was sent, only the sizes count. Other containers than the pod's are left for `checkResize`. */
export function onlyResized(sent: Pod, stored: Pod, { resizesWholePods }: ApiServerPolicies): Pod {
  const sized = (list: (typeof LISTS)[number]): readonly Container[] | undefined => {
    const wanted = sent.spec?.[list];
    if (namesOf(wanted) !== namesOf(stored.spec[list])) return wanted;
    return stored.spec[list]?.map((container, index) =>
      withFields(container, { resources: wanted?.[index]?.resources, resizePolicy: wanted?.[index]?.resizePolicy }),
    );
  };
  return {
    ...stored,
    spec: withFields(stored.spec, {
      containers: sized('containers'),
      initContainers: sized('initContainers'),
      resources: (resizesWholePods ? sent : stored).spec?.resources,
    }),
  };
}

type Sized = Pick<Container, 'resources'>;

function checkSize({ resources: next = {} }: Sized, { resources: previous = {} }: Sized): Errors {
  const fixed = ({ cpu, memory, ...others }: Readonly<Record<string, unknown>> = {}): object => others;
  return all(
    ...(['requests', 'limits'] as const).flatMap((part) => [
      refuse(
        Object.keys(previous[part] ?? {}).some((name) => next[part]?.[name] === undefined),
        part,
        `resource ${part} cannot be removed`,
      ),
      refuse(
        !isSame('ResourceRequirements', { [part]: fixed(next[part]) }, { [part]: fixed(previous[part]) }),
        part,
        'only cpu and memory resources are mutable',
      ),
    ]),
  );
}

export function checkResize(next: Pod, previous: Pod, { resizesWholePods }: ApiServerPolicies): Errors {
  const { spec } = next;
  const renamed = LISTS.find((list) => namesOf(spec[list]) !== namesOf(previous.spec[list]));
  if (renamed)
    return refuse(true, ['spec', renamed], 'containers may not be added, removed, renamed or reordered on resize');
  const checkList = (list: (typeof LISTS)[number]): Errors =>
    each(spec[list], (container, index) => {
      const old = previous.spec[list]?.[index] ?? container;
      if (isSame('ResourceRequirements', container.resources, old.resources)) return NONE;
      const hasEnded = list === 'initContainers' && container.restartPolicy !== 'Always';
      return all(
        refuse(hasEnded, 'resources', 'resources for non-sidecar init containers are immutable'),
        at('resources', checkSize(container, old)),
      );
    });
  return at(
    'spec',
    all(
      checkPod(spec),
      refuse(isMirror(previous), [], 'static pods cannot be resized'),
      refuse(!!spec.resources && !resizesWholePods, [], 'pods with pod-level resources cannot be resized'),
      at('resources', checkSize(spec, previous.spec)),
      refuse(spec.os?.name === 'windows', [], 'windows pods cannot be resized'),
      refuse(
        qosClassOf(spec) !== qosClassOf(previous.spec),
        [],
        'Pod QOS Class may not change as a result of resizing',
      ),
      ...LISTS.map((list) => at(list, checkList(list))),
    ),
  );
}
