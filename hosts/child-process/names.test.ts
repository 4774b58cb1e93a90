import { createSocket } from 'node:dgram';
import { Resolver } from 'node:dns/promises';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { answerQuery } from './names.ts';

test("Node's resolver understands the answers", async () => {
  const server = createSocket('udp4').bind(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  server.on('message', (query, { port, address }) =>
    server.send(
      answerQuery(query, (name) => name === 'db.example.test')!,
      port,
      address,
    ),
  );
  await once(server, 'listening');
  const resolver = new Resolver();
  resolver.setServers([`127.0.0.1:${server.address().port}`]);
  expect(await resolver.resolve4('DB.example.test')).toEqual(['127.0.0.1']);
  await expect(resolver.resolve6('db.example.test')).rejects.toMatchObject({ code: 'ENODATA' });
  await expect(resolver.resolve4('other.example.test')).rejects.toMatchObject({ code: 'ENOTFOUND' });
});

test('what is cut short gets no answer', () => {
  for (let length = 0; length < 40; length++) expect(answerQuery(Buffer.alloc(length, 3), () => true)).toBeUndefined();
});
