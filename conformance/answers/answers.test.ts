import { test } from 'vitest';
import { apiServer } from '../../model/apiserver/testing.ts';
import { releaseNamed } from '../../model/releases/index.ts';
import { expectAnswers } from '../store/admission/testing.ts';
import { scripts } from './testing.ts';

test.each(Object.keys(scripts))('the model answers as a real server does: %s', async (name) => {
  const api = apiServer({ policies: releaseNamed('1.34').policies.apiServer });
  Object.assign(api.config, { assumes: (kind) => kind === 'ServiceAccount' });
  await expectAnswers(scripts[name], api.send);
});
