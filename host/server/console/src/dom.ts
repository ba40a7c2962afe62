// Builds elements. A string always becomes a text node.

import { element } from "../../../browser/dom";

export { counted, element } from "../../../browser/dom";

export type Child = Node | string | false | undefined;

export function box(className: string, ...children: Child[]): HTMLDivElement {
  return element("div", { className }, ...children);
}

export function span(className: string, ...children: Child[]): HTMLSpanElement {
  return element("span", { className }, ...children);
}

export function note(...children: Child[]): HTMLParagraphElement {
  return element("p", { className: "muted" }, ...children);
}

export function code(text: string): HTMLElement {
  return element("code", {}, text);
}

export function link(href: string, label: Child, className = ""): HTMLAnchorElement {
  return element("a", { href, className }, label);
}

export function button(label: string, onclick: () => unknown, className = ""): HTMLButtonElement {
  return element("button", { type: "button", className, onclick }, label);
}

export function field(label: string, control: HTMLElement, className = ""): HTMLLabelElement {
  return element("label", { className: `field ${className}` }, span("", label), control);
}

export function select(options: [value: string, label: string][], chosen = ""): HTMLSelectElement {
  const option = ([value, label]: [string, string]) => element("option", { value, selected: value === chosen }, label);
  return element("select", {}, ...options.map(option));
}

/** Ctrl+Enter sends it from any field. */
export function form(className: string, send: () => unknown, ...children: Child[]): HTMLFormElement {
  const made = element("form", { className }, ...children);
  made.addEventListener("submit", (event) => {
    event.preventDefault();
    send();
  });
  made.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    made.requestSubmit();
  });
  return made;
}

export function submit(label: string): HTMLButtonElement {
  return element("button", { className: "primary" }, label);
}

/** Replaces the content. The focus, if it was inside, goes to the element with the same `id` or else to `parent`. */
export function fill(parent: HTMLElement, ...children: Child[]): void {
  const focused = document.activeElement;
  const wasInside = focused !== parent && parent.contains(focused);
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
  if (!wasInside) return;
  const twin = focused?.id ? document.getElementById(focused.id) : null;
  if (!twin) parent.tabIndex = -1;
  (twin ?? parent).focus({ preventScroll: true });
}

/** Makes the items one stop for Tab, within which the arrow keys, Home and End move. */
export function roving(items: HTMLElement[], first = items[0]): void {
  const choose = (chosen?: HTMLElement) => items.forEach((item) => (item.tabIndex = item === chosen ? 0 : -1));
  choose(first);
  items.forEach((item, at) => {
    const moves: Record<string, number> = { ArrowUp: at - 1, ArrowLeft: at - 1, ArrowDown: at + 1, ArrowRight: at + 1 };
    Object.assign(moves, { Home: 0, End: items.length - 1 });
    item.addEventListener("focus", () => choose(item));
    item.addEventListener("keydown", (event) => {
      const target = event.altKey ? undefined : moves[event.key];
      if (target === undefined) return;
      event.preventDefault();
      items[target]?.focus();
    });
  });
}
