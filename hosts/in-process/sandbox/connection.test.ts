import { once } from 'node:events';
import http2 from 'node:http2';
import https from 'node:https';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import tls from 'node:tls';
import * as undici from 'undici';
import { expect, test } from 'vitest';
import { simulate } from '../../../library/index.ts';
import { files, note } from '../../testing.ts';

const WATCH = '/apis/example.com/v1/notes?watch=true';
const host = () => process.env.KUBERNETES_SERVICE_HOST!;

test.each<[string, () => Promise<NodeJS.ReadableStream> | NodeJS.ReadableStream]>([
  ['https', async () => (await once(https.get(`https://${host()}${WATCH}`, { ca: 'none' }), 'response'))[0]],
  ['fetch', async () => Readable.fromWeb((await fetch(`https://${host()}${WATCH}`)).body as never)],
  ['undici', async () => (await undici.request(`https://${host()}${WATCH}`, { dispatcher: new undici.Agent() })).body],
  ['http2', () => http2.connect(`https://${host()}`).request({ ':path': WATCH })],
  [
    'a bare socket',
    () => {
      const socket = tls.connect(443, host());
      socket.write(`GET ${WATCH} HTTP/1.1\r\nHost: any\r\n\r\n`);
      return socket;
    },
  ],
])('a watch over %s gets each event', async (_name, open) => {
  let seen: string[] = [];
  const controller = async () => {
    seen = [];
    for await (const line of createInterface(await open()))
      if (line.startsWith('{')) seen.push(JSON.parse(line).object.spec.text);
  };
  await simulate({ files, controller, steps: [{ apply: note('two') }] });
  expect(seen).toEqual(['one', 'two']);
});
