// What the API server takes in a pod's spec, and what fails only on a real node or outside the model.
import type { FieldError, Path } from '../../model/kinds/validation/errors.ts';
import { podTemplateOf } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import type { Container } from '../../model/objects/pod.ts';
import { quote } from '../lines/words.ts';
import { templatePath } from './annotations.ts';

const HOST = String.raw`(?:[a-zA-Z\d.-]+|\[[a-fA-F\d:]+\])(?::\d+)?`;
const IMAGE = new RegExp(
  String.raw`^(?:${HOST}/)?[a-z\d][a-z\d._/-]*(?<![._/-])(?::\w[\w.-]{0,127})?(?:@\w[\w+.-]*:[a-fA-F\d]{32,})?$`,
);

function imageMistakes({ image }: Container, at: Path): FieldError[] {
  if (!image || IMAGE.test(image)) return [];
  const message = `a kubelet refuses the image ${quote(image)} as InvalidImageName; it is taken for a placeholder`;
  return [{ path: [...at, 'image'], message }];
}

function unitMistakes({ resources }: Container, at: Path): FieldError[] {
  return (['requests', 'limits'] as const).flatMap((field) =>
    ['memory', 'ephemeral-storage'].flatMap((resource) => {
      const [written, amount] = /^(\d{1,5})m$/.exec(String(resources?.[field]?.[resource])) ?? [];
      const message = `${written} of ${resource} is that many thousandths of a byte; did you mean ${amount}Mi?`;
      return written ? { path: [...at, 'resources', field, resource], message } : [];
    }),
  );
}

export function likelyMistakes(object: ApiObject): FieldError[] {
  const spec = podTemplateOf(object)?.spec;
  const template = templatePath(object);
  if (!spec || !template) return [];
  return (['initContainers', 'containers'] as const).flatMap((field) =>
    (spec[field] ?? []).flatMap((container, index) => {
      const at = [...template, 'spec', field, index];
      return [...imageMistakes(container, at), ...unitMistakes(container, at)];
    }),
  );
}
