// Requests that return only once they are answered. The model's kubelets and kubectl lines are synchronous, and this
// lets them run unchanged against a real API server: a thread sends the request while the caller waits.
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { compiledFile } from '../check/compiled.ts';
import type { Reply, Request } from '../model/apiserver/requests.ts';
import type { KindInfo } from '../model/objects/kinds.ts';
import type { ControlPlane } from './control-plane.ts';

export interface BlockingSetup extends Pick<ControlPlane, 'endpoint' | 'kubernetes'> {
  readonly port: MessagePort;
  /** Set to 1 when an answer is on the port. */
  readonly answered: Int32Array;
}
export type Question = Readonly<{ request: Request; kind: KindInfo | undefined }>;
export type Answer = Readonly<{ reply: Reply } | { error: string }>;

export interface BlockingClient {
  send(request: Request): Reply;
  close(): Promise<unknown>;
}

const TIMEOUT = 120_000;

export function connectBlocking({ endpoint, kubernetes, client }: ControlPlane): BlockingClient {
  const { port1, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  const workerData: BlockingSetup = { endpoint, kubernetes, port: port2, answered };
  const worker = new Worker(compiledFile('conformance/blocking-thread'), {
    workerData,
    transferList: [port2],
    execArgv: [],
  });
  worker.unref();
  return {
    send(request) {
      Atomics.store(answered, 0, 0);
      port1.postMessage({ request, kind: client.kinds.get(request.kind) } satisfies Question);
      Atomics.wait(answered, 0, 0, TIMEOUT);
      const answer = (receiveMessageOnPort(port1)?.message as Answer | undefined) ?? { error: 'no answer' };
      if ('error' in answer) throw new Error(`${request.verb} ${request.kind} on the real API server: ${answer.error}`);
      return answer.reply;
    },
    close: () => worker.terminate(),
  };
}
