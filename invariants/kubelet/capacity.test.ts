import { expect, it } from 'vitest';
import { node, pod } from '../../model/testing.ts';
import { search } from '../../catalogue/testing.ts';

const objects = [node('n1', { cpu: '1' }), ...['a', 'b'].map((name) => pod(name, { cpu: '1', nodeName: 'n1' }))];
const options = { properties: ['no-overcommit'], runs: 30 };

it('holds when more is bound to a node than fits', async () => {
  expect(await search(objects, options)).toEqual([]);
});

it('fails for a kubelet that admits everything', async () => {
  const findings = await search(objects, { ...options, broken: { kubelet: { admissionFailures: () => [] } } });
  expect(findings).toMatchObject([{ cause: 'kubelet-overcommits' }]);
});
