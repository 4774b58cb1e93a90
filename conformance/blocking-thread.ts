// The thread behind blocking-client.ts.
import { workerData } from 'node:worker_threads';
import type { Answer, BlockingSetup, Question } from './blocking-client.ts';
import { connect } from './client.ts';

const { endpoint, kubernetes, port, answered } = workerData as BlockingSetup;
const connecting = connect(endpoint, kubernetes);

async function answer({ request, kind }: Question): Promise<Answer> {
  try {
    const client = await connecting;
    if (kind) client.kinds.set(request.kind, kind);
    return { reply: await client.send(request) };
  } catch (error) {
    return { error: String(error) };
  }
}

port.on('message', async (question: Question) => {
  port.postMessage(await answer(question));
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
});
