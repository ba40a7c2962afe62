// The document as it is drawn, across shadow roots and frames.

export function parentOf(node: Node): Element | undefined {
  return node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host;
}

/** The element first. */
export function lineage(start: Element | undefined): Element[] {
  const line = [];
  for (let next = start; next; next = parentOf(next)) line.push(next);
  return line;
}

export function shadowOf(host: Element): ShadowRoot | null {
  // The guard must go on holding messages after the extension, and its APIs with it, are gone.
  const canOpen = host.namespaceURI === "http://www.w3.org/1999/xhtml" && chrome.runtime?.id !== undefined;
  return canOpen ? chrome.dom.openOrClosedShadowRoot(host as HTMLElement) : host.shadowRoot;
}

export function focused(): Element | undefined {
  let active = document.activeElement;
  for (let inner = active; inner; inner = shadowOf(inner)?.activeElement ?? null) active = inner;
  return active ?? undefined;
}

export function isBlock({ display }: CSSStyleDeclaration): boolean {
  return !/^(inline|contents|ruby)/.test(display);
}

/** Lets the page hear of a change, and draw it. */
export function pause(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}
