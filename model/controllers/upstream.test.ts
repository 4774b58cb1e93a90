import { expect, test } from 'vitest';
import { controllers } from './index.ts';
import { isNamed } from './manager.ts';
import { upstreamControllers } from './upstream.ts';

test("each of upstream's names for a controller means the same one in the model", () => {
  for (const { name, aliases } of upstreamControllers) {
    const own = controllers.filter((definition) => definition.name === name).map(() => name);
    for (const alias of aliases) {
      const named = controllers.filter((definition) => isNamed(definition, alias)).map((each) => each.name);
      expect([alias, named]).toEqual([alias, own]);
    }
  }
});
