import { test } from 'vitest';
import { apiServer } from '../../../model/apiserver/testing.ts';
import { expectAdmission } from './testing.ts';

test('the model admits, changes and refuses what a real server does', async () => {
  const api = apiServer();
  Object.assign(api.config, { assumes: () => false });
  api.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'default' } });
  await expectAdmission(api.send);
});
