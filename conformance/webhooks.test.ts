import { expect, test } from 'vitest';
import { apiServer } from '../model/apiserver/testing.ts';
import { ABSENT_SERVICE, readRefusals, refusals } from './webhooks.ts';

test('a webhook that is down refuses the requests that it did on a real server', async () => {
  const backends = new Map([[`${ABSENT_SERVICE.namespace}/${ABSENT_SERVICE.name}`, 'started']]);
  expect(await refusals(Object.assign(apiServer(), { backends }).send)).toEqual(readRefusals());
});
