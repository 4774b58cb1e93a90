import { test } from 'vitest';
import { check } from '../../library/index.ts';
import { files, forNotes } from '../testing.ts';
test('once', () => check({ files, runs: 1, out: false, controller: forNotes(async () => { throw new Error('MARK' + 'ER'); }) }));
