// The cluster as one step left it.
import { nodeBars } from './bars.ts';
import { stepDiff, unseenDiff } from './changes.ts';
import { type ObjectData, type PageData, type Spotlight, valueAt } from './data.ts';
import { byId, classes, element, fill, placed } from './dom.ts';
import { isPresent, viewRows } from './views.ts';

/** Of a list that the reader has opened. Past it, they find an object by its name. */
const MOST_LISTED = 200;

export class Inspector {
  private readonly data: PageData;
  private readonly find = byId('find') as HTMLInputElement;
  private readonly resource = byId('resource') as HTMLSelectElement;
  private readonly opened = { objects: false, nodes: false };
  private readonly more = element('button', 'link');
  private step = 0;

  constructor(data: PageData) {
    this.data = data;
    fill(this.resource, ...data.resources.map((name) => element('option', '', name)));
    placed(byId('views'), { viewers: data.viewers.filter(({ idle }) => !idle).length });
    // A user's controller may deal in no pods at all.
    byId('counts').hidden = data.nodes.length === 0 || !data.objects.some(({ kind }) => kind === 'Pod');
    this.more.id = 'whole-diff';
    this.more.addEventListener('click', () => {
      byId('diff').classList.toggle('whole');
      this.showDiff();
    });
    for (const input of [this.find, this.resource]) input.addEventListener('input', () => this.showCluster());
    for (const list of ['objects', 'nodes'] as const) {
      byId(`all-${list}`).addEventListener('click', () => {
        this.opened[list] = !this.opened[list];
        this.showCluster();
      });
    }
  }

  /** `words` stand in for the step's own, when the reader is on a row that is no step. */
  show(step: number, words?: string): void {
    this.step = step;
    this.showStep(words);
    this.showCluster();
    byId('diff').hidden = words !== undefined || step === 0;
    this.showDiff();
  }

  private showDiff(): void {
    const diff = byId('diff');
    fill(diff, element('h2', '', 'What this step changes', this.more), ...stepDiff(this.data, this.step));
    const isWhole = diff.classList.contains('whole');
    this.more.textContent = isWhole ? 'Show less' : 'Show all';
    this.more.hidden = !isWhole && diff.scrollHeight <= diff.clientHeight;
    diff.scrollTop = 0;
  }

  private showCluster(): void {
    const { data, step } = this;
    const wanted = this.find.value.trim().toLowerCase();
    const matches = (object: ObjectData): boolean =>
      `${object.kind} ${object.name}`.toLowerCase().includes(wanted) && isPresent(object, step);
    const objects = this.choose('objects', data.objectSpotlight, data.objects, matches, wanted !== '');
    const unseen = byId('unseen');
    unseen.hidden = true;
    const onStale = (object: ObjectData, viewer: number): void => {
      fill(unseen, ...unseenDiff(data, step, object, viewer));
      unseen.hidden = false;
      unseen.scrollIntoView({ block: 'nearest' });
    };
    fill(byId('views'), ...viewRows(data, step, objects, onStale));

    const nodes = this.choose(
      'nodes',
      data.nodeSpotlight,
      data.nodes,
      ({ state }) => valueAt(state, step) !== undefined,
    );
    const bars = nodes
      .flatMap((index) => data.nodes[index] ?? [])
      .map((node) => nodeBars(data, node, step, this.resource.value));
    fill(byId('bars'), ...bars);
  }

  private showStep(words: string | undefined): void {
    const { step, data } = this;
    const own = data.steps[step];
    const { actor = '', text, requests = [] } = words === undefined && own ? own : { text: words };
    const failing = step === data.failingStep;
    const title =
      step === 0 ? 'Before step 1' : `${words === undefined ? 'Step' : 'After step'} ${step} of ${data.last}`;
    const aside = failing ? 'breaks the property' : data.lap && step >= data.lap.from ? 'in the loop' : undefined;
    fill(
      byId('step'),
      element(
        'h2',
        '',
        title,
        aside && element('span', 'badge bad', aside),
        element('small', '', `at ${own?.time} of cluster time`),
      ),
      element('p', classes({ told: true, failing }), element('b', '', actor), ` ${text}`),
      ...requests.map((request) => element('code', '', request)),
    );
  }

  /** Also words the button that opens and closes the list. */
  private choose<T>(
    list: 'objects' | 'nodes',
    spotlight: Spotlight,
    all: readonly T[],
    matches: (item: T) => boolean,
    filtered = false,
  ): readonly number[] {
    const button = byId(`all-${list}`);
    const [few = [], total = 0] = [valueAt(spotlight.shown, this.step), valueAt(spotlight.total, this.step)];
    button.hidden = filtered || (!this.opened[list] && total <= few.length);
    button.textContent = this.opened[list]
      ? 'Show fewer'
      : total > MOST_LISTED
        ? `Show ${MOST_LISTED} of ${total}`
        : `Show all ${total}`;
    if (!this.opened[list] && !filtered) return few;
    return all.flatMap((item, index) => (matches(item) ? index : [])).slice(0, MOST_LISTED);
  }
}
