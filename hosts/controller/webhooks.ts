// The admission webhooks that the controller serves itself. Admission is part of a step, and cannot wait for code
// outside the model. So a step that may meet one is first tried on a fork, which shows what to ask.
import { mutatingWebhooks, type Answer, type Review } from '../../model/apiserver/admission/webhooks.ts';
import { isRefusal } from '../../model/apiserver/admission/plugin.ts';
import { jsonPatch } from '../../model/apiserver/patch/json.ts';
import { getObject, listObjects } from '../../model/apiserver/store.ts';
import type { Action, Random } from '../../model/client/actions.ts';
import { send } from '../../model/client/cluster.ts';
import type { Fact } from '../../model/client/facts.ts';
import { taskOf } from '../../model/client/tasks.ts';
import { isUserController } from '../../model/client/user-controller.ts';
import { USER, type World } from '../../model/environment/world.ts';
import { fork } from '../../model/fork.ts';
import { deepEqual } from '../../model/objects/equality.ts';
import { apiGroup, kindOf } from '../../model/objects/kinds.ts';
import { type ApiObject, keyOf } from '../../model/objects/meta.ts';
import type { Service } from '../../model/objects/service.ts';
import { MUTATING, serviceKeyOf, VALIDATING, type Webhook, webhooksOf } from '../../model/objects/webhook.ts';
import { apply } from '../../model/transitions.ts';
import type { Port } from '../host.ts';
import type { ProcessLink } from './link.ts';
import { parsed } from './mocks.ts';
import type { Shared } from './replica.ts';
import { kindsServedBy } from './server.ts';

interface AdmissionResponse {
  readonly allowed?: boolean;
  readonly patch?: string;
  readonly status?: Readonly<{ message?: string; reason?: string }>;
}

/** Undefined if the webhook is not the controller's. */
type Outcome = AdmissionResponse | Readonly<{ error: string }> | undefined;
type Question = Readonly<{ webhook: Webhook; review: Review }>;

/** A server may listen some steps before it has its routes. */
const TRIES_FOR_INPUT = 30;
const NO_WRITE = /^(deliver|relist|sync|reply|advance|resync|hold)$/;

function userOf(actor: string | undefined): string {
  if (actor === undefined || actor === USER) return 'kubernetes-admin';
  if (actor.startsWith('kubelet/')) return `system:node:${actor.slice('kubelet/'.length)}`;
  return `system:serviceaccount:${isUserController(actor) ? 'default:controller' : `kube-system:${actor}`}`;
}

function admissionReview(world: World, { attempt, object, previous, actor }: Review): object {
  const group = apiGroup(object.apiVersion);
  const version = object.apiVersion.split('/').at(-1);
  const kind = { group, version, kind: object.kind };
  const resource = { group, version, resource: kindsServedBy(world).get(attempt.kind)?.plural };
  const isDelete = attempt.verb === 'delete';
  const request = {
    uid: `00000000-0000-4000-8000-${String(world.store.revision).padStart(12, '0')}`,
    kind,
    resource,
    requestKind: kind,
    requestResource: resource,
    subResource: attempt.subresource,
    name: object.metadata.name,
    namespace: object.metadata.namespace,
    operation: attempt.verb.toUpperCase(),
    userInfo: { username: userOf(actor), groups: ['system:authenticated'] },
    object: isDelete ? null : object,
    oldObject: isDelete ? object : (previous ?? null),
    dryRun: false,
  };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request };
}

function answerOf(outcome: Outcome, { object, mutating }: Review): Answer {
  if (!outcome || 'error' in outcome) return outcome;
  if (!outcome.allowed) return { denied: outcome.status?.message ?? outcome.status?.reason ?? 'no reason given' };
  if (!outcome.patch || !mutating) return undefined;
  try {
    return { object: jsonPatch(object, JSON.parse(Buffer.from(outcome.patch, 'base64').toString())) as ApiObject };
  } catch (error) {
    return { error: `its patch cannot be applied: ${(error as Error).message}` };
  }
}

export class Webhooks {
  private readonly shared: Shared;
  /** The names of those for which the controller has answered. Any other is taken to be someone else's. */
  private readonly own = new Set<string>();
  private outcomes: Outcome[] = [];
  private asked = 0;
  private unanswered: Question | undefined;
  private triesLeft = TRIES_FOR_INPUT;

  constructor(shared: Shared) {
    this.shared = shared;
    shared.world.callWebhook = (webhook, review) => {
      if (this.asked < this.outcomes.length) return answerOf(this.outcomes[this.asked++], review);
      this.unanswered ??= { webhook, review };
      return undefined;
    };
  }

  mayMeet(action: Action): boolean {
    const webhooks = NO_WRITE.test(action.verb) ? [] : this.candidates();
    if (webhooks.length === 0) return false;
    const { world } = this.shared;
    const request = taskOf(world, action)?.item?.request;
    if (!request) return true;
    const { plural = '' } = kindsServedBy(world).get(request.kind) ?? {};
    const resources = webhooks.flatMap(({ rules = [] }) => rules.flatMap((rule) => rule.resources ?? []));
    return (
      request.verb !== 'get' &&
      request.verb !== 'list' &&
      resources.some((each) => each.startsWith('*') || each.startsWith(plural))
    );
  }

  /** Takes the step, with the controller's answers. `extra` is what the controller did while it gave them. */
  async apply(action: Action, random?: Random): Promise<{ taken: Action | undefined; extra: Fact[] }> {
    const { world } = this.shared;
    let chosen: Action | undefined = action;
    const extra = await this.gather(() => void (chosen &&= apply(fork(world), chosen, random)));
    const taken = chosen && apply(world, chosen);
    this.outcomes = [];
    return { taken, extra };
  }

  get mustAdmitInput(): boolean {
    return this.triesLeft > 0 && this.candidates().length > 0 && this.server() !== undefined;
  }

  /** The input is there before the controller. It gets the changes that its webhooks would have made, once they are up. */
  async admitInput(): Promise<void> {
    const { world } = this.shared;
    const { facts } = world;
    for (const given of world.config.scenario.objects) {
      const kind = kindOf(given);
      const key = keyOf(given);
      const stored = getObject(world.store, kind, key);
      if (!stored || kind === 'Node') continue;
      let object = stored;
      const attempt = { verb: 'create', kind } as Review['attempt'];
      const extra = await this.gather(() => {
        const result = mutatingWebhooks.mutate?.(stored, undefined, world, attempt) ?? stored;
        object = isRefusal(result) ? stored : result;
      });
      this.outcomes = [];
      world.facts = facts;
      facts.push(...extra);
      if (!deepEqual(object, stored)) send(world, 'admission', { verb: 'update', kind, key, object });
    }
    this.triesLeft = this.own.size > 0 ? 0 : this.triesLeft - 1;
  }

  /** Repeats `attempt` until it asks nothing that has no answer yet. */
  private async gather(attempt: () => void): Promise<Fact[]> {
    const { world } = this.shared;
    const before = world.facts;
    const extra = [] as Fact[];
    for (const outcomes: Outcome[] = []; ;) {
      this.outcomes = outcomes;
      this.asked = 0;
      this.unanswered = undefined;
      attempt();
      const question = this.unanswered as Question | undefined;
      this.asked = 0;
      if (!question) return extra;
      // What the controller writes meanwhile is not reviewed in turn.
      this.outcomes = [];
      world.facts = extra;
      const outcome = await this.ask(question);
      world.facts = before;
      outcomes.push(outcome);
    }
  }

  private candidates(): Webhook[] {
    const { store, config } = this.shared.world;
    if (!store.tables.has(MUTATING) && !store.tables.has(VALIDATING)) return [];
    const isUp = this.server() !== undefined;
    return [...listObjects(store, MUTATING), ...listObjects(store, VALIDATING)]
      .flatMap(webhooksOf)
      .filter(({ name }) => (isUp || this.own.has(name)) && !config.policies.apiServer.webhooks.has(name));
  }

  private server(): ProcessLink | undefined {
    return this.shared.replicas.map(({ link }) => link).find((link) => !link.isDead && link.process.ports.length > 0);
  }

  /** The port that its Service leads to, or else one with TLS, as the API server speaks nothing else. */
  private portFor(webhook: Webhook, ports: readonly Port[]): Port | undefined {
    const service: Service | undefined = getObject(this.shared.world.store, 'Service', serviceKeyOf(webhook) ?? '');
    const wanted = webhook.clientConfig?.service?.port ?? 443;
    const target = service?.spec?.ports?.find(({ port }) => port === wanted)?.targetPort;
    return ports.find(({ number }) => number === target) ?? ports.find(({ isTls }) => isTls) ?? ports[0];
  }

  private async ask({ webhook, review }: Question): Promise<Outcome> {
    const link = this.server();
    const port = link && this.portFor(webhook, link.process.ports);
    const isOwn = this.own.has(webhook.name);
    if (!link || !port) return isOwn ? { error: 'the controller is down' } : undefined;
    const { service, url } = webhook.clientConfig ?? {};
    const path = service?.path ?? (url && URL.canParse(url) ? new URL(url).pathname : '/');
    const text = JSON.stringify(admissionReview(link.world, review));
    const request = { method: 'POST', path, headers: { 'content-type': 'application/json' }, text };
    let [code, body]: [number?, unknown?] = [];
    link.isReviewing = true;
    await link.process.deliver(() =>
      link.process.request(port, request, (status, answer) => {
        code = status;
        body = parsed(answer);
        link.isReviewing = false;
      }),
    );
    link.isReviewing = false;
    const { response } = (body ?? {}) as { response?: AdmissionResponse };
    // A health port answers too, but with no review.
    if (!isOwn && !response && (!port.isTls || code === 404)) return undefined;
    this.own.add(webhook.name);
    link.world.facts.push({ type: 'controller-ran', occasion: 'review', key: webhook.name });
    if (response && code === 200) return response;
    if (code === undefined && !link.isDead) {
      link.warn(
        `webhook ${webhook.name} waits for a timer or an event, which cannot come within a step; it is taken to admit`,
      );
      return undefined;
    }
    return { error: code === undefined ? 'the connection was reset' : `it answered ${code}, and no AdmissionReview` };
  }
}
