import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { folder, load, ofKind, refusal, said, WEB } from '../testing.ts';
import { parseYaml } from './yaml.ts';

const read = (text) => parseYaml(text, 'in.yaml', [])[0]!.value as any;
const web = ofKind(load(WEB), 'Deployment');
const json = JSON.stringify(parse(WEB), null, 2);

describe('YAML is read as kubectl reads it', () => {
  it.each([
    ['yes', true],
    ['Off', false],
    ['n', false],
    ['"yes"', 'yes'],
    ['0644', 420],
    ['0o17', 15],
    ['0x1F', 31],
    ['08', 8],
    ['1_000', 1000],
    ['-1.5e3', -1500],
    ['.5', 0.5],
    ['1:30', '1:30'],
    ['1.2.3', '1.2.3'],
    ['2024-01-02T03:04:05Z', '2024-01-02T03:04:05Z'],
    ['!!str 12', '12'],
    ['!!int "12"', 12],
    ['~', undefined],
    ['', undefined],
  ])('%s', (text, value) => expect(read(`a: ${text}`).a).toBe(value));

  it('merges, with earlier sources and later keys winning', () => {
    const text = 'a: &a {p: 1, q: 1}\nb: &b {q: 2, r: 2}\nc: {<<: [*a, *b], p: 3}';
    expect(read(text).c).toEqual({ p: 3, q: 1, r: 2 });
  });

  it('lets brackets and quotes go on at any indentation', () => {
    const text = 'a:\n  b: [1, "]", # ]\n  2,\n3]\n  c: "one\n  two"\n  d: |\n    ["\n';
    expect(read(text)).toEqual({ a: { b: [1, ']', 2, 3], c: 'one two', d: '["\n' } });
  });

  it('warns of a repeated key and takes the last, in JSON too', () => {
    const yaml = load(WEB.replace('replicas: 2', 'replicas: 2\n  replicas: 5'));
    expect(ofKind(yaml, 'Deployment')[0].spec.replicas).toBe(5);
    expect(said(yaml, 'warning')).toEqual([expect.stringMatching(/^7: this key repeats/)]);
    expect(said(load(json.replace('"replicas": 2', '"replicas": 1, "replicas": 2')), 'warning')).toHaveLength(1);
  });

  it.each([
    WEB.replace('name: web', 'name: web\n  __proto__: {uid: x}'),
    json.replace('"name"', '"__proto__": {"uid": "x"}, "name"'),
  ])('drops __proto__', (text) => expect(ofKind(load(text), 'Deployment')[0].metadata.uid).toBeUndefined());
});

describe('every form of a file gives the same objects', () => {
  const item = { ...parse(WEB), apiVersion: undefined, kind: undefined };
  it.each([
    ['empty documents', `%YAML 1.1\n---\n# only a comment\n--- # more\n${WEB}...\n---\n{}\n---\n`],
    ['CRLF', WEB.replaceAll('\n', '\r\n')],
    ['a byte order mark', `\uFEFF${WEB}`],
    ['UTF-16', Buffer.from(`\uFEFF${WEB}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\uFEFF${WEB}`, 'utf16le').swap16()],
    ['JSON', json],
    ['JSON values in a row', `{"apiVersion":"v1","kind":"List"}\n${json}\n`],
    ['JSON documents', `${json}\n---\n`],
    ['flow style', json.replace(/"(\w+)":/g, '$1:').replace(/"\n/g, '",\n')],
    ['a List', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [parse(WEB)] })],
    ['a typed list', JSON.stringify({ apiVersion: 'apps/v1', kind: 'DeploymentList', items: [item] })],
    ['an array', `[${json}]`],
  ])('%s', (_, contents) => {
    expect(ofKind(load([join(folder({ 'a.yaml': contents }), 'a.yaml')]), 'Deployment')).toEqual(web);
  });
});

describe('a folder', () => {
  it('gives its manifests, once each, and nothing else', () => {
    const root = folder({
      'app/web.YML': WEB,
      'values.yaml': 'replicas: {{ broken',
      'chart/Chart.yaml': 'apiVersion: v2\nname: shop\n# kind of a chart',
      'app/kustomization.yaml': 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization',
      'package.json': '{"name": "x"}',
      'cluster.yaml': 'apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster',
      'trace.json': `{"format": 1, "scenario": {"objects": [${json}]}}`,
      'README.md': 'kind: Pod',
      'node_modules/a.yaml': 'apiVersion: v1\nkind: Pod',
      '.git/a.yaml': 'apiVersion: v1\nkind: Pod',
    });
    symlinkSync(root, join(root, 'app/loop'));
    symlinkSync(join(root, 'app/web.YML'), join(root, 'again.yaml'));
    symlinkSync(join(root, 'nowhere'), join(root, 'dead.yaml'));
    const loaded = load([root]);
    expect(loaded.scenario.objects.filter(({ kind }) => kind !== 'Node')).toEqual(web);
    expect(said(loaded, 'warning')).toEqual([expect.stringContaining('Name its folder')]);
    expect(said(loaded, 'note')).toEqual([expect.stringMatching(/passed over.* and 3 more/)]);
  });

  it('does not pass over a manifest that lacks its kind', () => {
    expect(refusal([folder({ 'a.yaml': WEB.replace('kind:', 'knd:') })])).toMatch(/a\.yaml:2: .*no kind \(knd is/);
  });
});

describe('a refusal names the line', () => {
  const bomb = Array.from(
    { length: 12 },
    (_, i) => `a${i}: &a${i} [${Array(9).fill(i ? `*a${i - 1}` : 'x'.repeat(500))}]`,
  );
  it.each(
    [
      [`${WEB}---\na:\n\tb: 1`, /in\.yaml:20: not valid YAML: tabs/],
      [WEB.replace('nginx:1.27', '"nginx'), /in\.yaml:15: .* " here is never closed/],
      [WEB.replace('name: web', 'name: {{ .Release.Name }}'), /in\.yaml:4: .*looks like a template/],
      [`{{- if .Values.on }}\n${WEB}{{- end }}`, /looks like a template/],
      [WEB.replace('replicas: 2', 'replicas: ${COUNT}'), /in\.yaml:6: .*looks like a template/],
      [
        json.replace('"replicas": 2', '"replicas": "2"'),
        /in\.yaml:8: Deployment web: spec\.replicas: .*remove the quotes/,
      ],
      [`\`\`\`yaml\n${WEB}\`\`\``, /in\.yaml:1: .*Markdown fences/],
      [WEB.replace('kind: ', 'kind:\u00A0'), /in\.yaml:2: .*no-break spaces/],
      ['a: *b', /in\.yaml:1: this alias has no anchor/],
      ['a: &a [*a]', /holds itself/],
      [bomb.join('\n'), /aliases expand to more than 16 MiB/],
      ['['.repeat(1e6), /nested more than 200/],
      [`a: ${'['.repeat(1e6)}`, /nested more than 200/],
      ['- '.repeat(1e5), /nested more than 200/],
      [' '.repeat(65 << 20), /limit of 64 MiB/],
      ['---\nkind: Pod\n'.repeat(150_001), /150,001 pods are more than the limit/],
      ['---\n{"apiVersion":"v1","kind":"Pod"}\n'.repeat(150_001), /^in\.yaml: 150,001 pods/],
      ['a\0b', /is not text/],
      ['just words', /in\.yaml:1: not a Kubernetes object/],
    ].map(([text, cause]) => ({ text, cause })),
  )('$cause', ({ text, cause }) => expect(refusal(text)).toMatch(cause));

  it('or the missing file', () => expect(refusal([join(folder({}), 'no.yaml')])).toMatch(/no\.yaml: no such file/));
});

it('warns of an input that is empty, as a failed command in a pipe leaves it', () => {
  expect(said(load(''), 'warning')).toEqual([': holds no objects']);
});
