// One routed request, and the ways to answer it.
import type { Failure, Success } from '../../model/apiserver/requests.ts';
import { handle } from '../../model/apiserver/server.ts';
import type { Store } from '../../model/apiserver/store.ts';
import { forkStore } from '../../model/fork.ts';
import type { Backend, Call } from './backend.ts';
import type { Exchange, HttpRequest, HttpResponse } from './http.ts';
import type { Asked } from './requests.ts';
import type { Route } from './route.ts';
import { failureToHttp, finish } from './status.ts';
import type { View } from './views.ts';

export class Serving {
  readonly backend: Backend;
  readonly http: HttpRequest;
  readonly exchange: Exchange;
  readonly route: Route;
  readonly view: View;
  /** The store that its writes go to: a copy, once it is known to be a dry run. */
  private store: Store;

  constructor(backend: Backend, http: HttpRequest, exchange: Exchange, route: Route, view: View) {
    this.backend = backend;
    this.http = http;
    this.exchange = exchange;
    this.route = route;
    this.view = view;
    this.store = backend.cluster.store;
  }

  finish(response: HttpResponse): void {
    finish(this.exchange, response);
  }

  fail(failure: Failure): void {
    this.finish(failureToHttp(failure, this.route.resource));
  }

  /** What involves no stored object is answered at once, and takes no step. */
  answer(response: HttpResponse): void {
    this.backend.soon(() => this.finish(response));
  }

  refuse(failure: Failure): void {
    this.backend.soon(() => this.fail(failure));
  }

  /** Nobody else can tell that a dry run was made, so it takes no step either. */
  send(call: Call, dryRun = false): void {
    const { cluster } = this.backend;
    if (!dryRun) return this.backend.send(call);
    this.store = forkStore(cluster.store);
    const reply = handle({ ...cluster, store: this.store }, call.request, (prefix) => `${prefix}xxxxx`);
    call.committed?.(reply);
    this.backend.soon(() => call.answered(reply));
  }

  /** `word` sees the store as the request left it. */
  ask({ request, dryRun }: Asked, word: (reply: Success<unknown>, store: Store) => HttpResponse): void {
    let response: HttpResponse;
    const committed: Call['committed'] = (reply) => void (reply.ok && (response = word(reply, this.store)));
    this.send(
      { request, committed, answered: (reply) => (reply.ok ? this.finish(response) : this.fail(reply)) },
      dryRun,
    );
  }
}
