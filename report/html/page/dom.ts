// Elements are built from nodes and strings, never from markup, so users' text stays text.

export type Child = Node | string | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  fill(made, ...children);
  return made;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

/** Sets CSS variables, which the style sheet turns into positions. */
export function placed<T extends HTMLElement>(target: T, variables: Readonly<Record<string, number>>): T {
  for (const [name, value] of Object.entries(variables)) target.style.setProperty(`--${name}`, String(value));
  return target;
}

export function titled<T extends HTMLElement>(target: T, title: string): T {
  target.title = title;
  return target;
}

export function classes(flags: Readonly<Record<string, boolean | undefined>>): string {
  return Object.keys(flags)
    .filter((name) => flags[name])
    .join(' ');
}

export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}
