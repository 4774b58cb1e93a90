import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { scratch, web } from '../../cli/testing.ts';
import { loadScenario } from '../load.ts';

const WEB = stringify(web(), { aliasDuplicateObjects: false });
const load = (text: string) => loadScenario([{ text, name: 'in.yaml' }]);
const warnings = (loaded: ReturnType<typeof load>) =>
  loaded.notices.filter(({ level }) => level === 'warning').map(({ message, place }) => `${place?.line}: ${message}`);

it.each([
  ['colour codes', WEB.replace('apiVersion', '\u001b[36mapiVersion\u001b[0m')],
  ['merge conflict', WEB.replace('  replicas: 1', '<<<<<<< HEAD\n  replicas: 1\n=======\n  replicas: 2\n>>>>>>> next')],
  ['2>&1', `Warning: v1 Endpoints is deprecated\n${JSON.stringify(web(), undefined, 2)}`],
  ['2>&1', `WARNING: the file is group-readable. Location: /a\n---\n${WEB}`],
  ['shell command', `cat <<EOF | kubectl apply -f -\n${WEB}EOF\n`],
  ['helm template', `NAME: web\nLAST DEPLOYED: today\nMANIFEST:\n---\n${WEB}`],
  ['git lfs pull', 'version https://git-lfs.github.com/spec/v1\noid sha256:abc\nsize 12\n'],
  ['web page', '<!DOCTYPE html>\n<html></html>'],
  ['-o yaml', 'NAME   READY\nweb-1  1/1\n'],
  ['three hyphens', `${WEB}—\n${WEB}`],
])('a refusal names its cause: %s', (advice, text) => expect(() => load(text)).toThrow(advice));

it('passes over what Helm says of pulling a chart', () => {
  const pulled = `Pulled: example.com/web:1\nDigest: sha256:abc\n---\n${WEB}`;
  expect(load(pulled).scenario).toEqual(load(WEB).scenario);
});

it('says that an object is lost when two are joined without ---', () => {
  const line = WEB.split('\n').length + 1;
  expect(warnings(load(WEB + WEB.replaceAll('web', 'api')))).toContainEqual(
    expect.stringMatching(new RegExp(`^${line}: .*put --- `)),
  );
});

it('warns of an empty file beside others', () => {
  const { file } = scratch();
  expect(warnings(loadScenario([file('web.yaml', WEB), file('failed.yaml', '')]))).toEqual([
    'undefined: holds no objects',
  ]);
});
