// Shows what the address names. A trace's page holds its one trace; a check's has an overview, and a template for each.
import { followAddress, type Spot } from './address.ts';
import { mountTrace } from './controls.ts';
import { byId } from './dom.ts';
import type { Position } from './position.ts';

const overview = document.getElementById('overview');
let shown: Readonly<{ finding: number | undefined; position: Position; listeners: AbortController }> | undefined;

function mount(finding: number | undefined): void {
  const listeners = new AbortController();
  shown = { finding, listeners, position: mountTrace(finding, listeners.signal) };
}

function openFinding(overview: HTMLElement, finding: number | undefined): void {
  const left = shown;
  const template = document.getElementById(`finding-${finding}`) as HTMLTemplateElement | null;
  left?.listeners.abort();
  shown = undefined;
  overview.hidden = template !== null;
  byId('trace').replaceChildren(...(template ? [template.content.cloneNode(true)] : []));
  if (template) {
    scrollTo(0, 0);
    mount(finding);
  } else if (left) document.getElementById(`open-${left.finding}`)?.focus();
}

function show({ finding, step }: Spot): void {
  if (overview && finding !== shown?.finding) openFinding(overview, finding);
  if (step === undefined) shown?.position.goToFailure();
  else shown?.position.goTo(step);
}

function toggleTheme(): void {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = dark ? 'light' : 'dark';
}

addEventListener('click', ({ target }) => (target as Element).matches('.theme') && toggleTheme());
if (!overview) mount(undefined);
followAddress(show);
