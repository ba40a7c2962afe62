// A card over the page, which the page can neither read nor style.

import { element } from "../../../browser/dom.js";
import theme from "../theme.css";
import styles from "./panel.css";
import { lineage } from "./tree.js";

const MARGIN_PIXELS = 12;
const KEPT_FROM_PAGE = ["keydown", "keyup", "keypress", "pointerdown", "mousedown", "click"];

export class Panel {
  readonly host = element("div");
  readonly card = element("section", { popover: "manual", tabIndex: -1 });
  readonly #open = new AbortController();

  /** It lies beside `anchor`, or else in a corner. */
  constructor(properties: Partial<HTMLElement>, children: Node[], anchor?: Element) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(theme + styles);
    const root = this.host.attachShadow({ mode: "closed" });
    root.adoptedStyleSheets = [sheet];
    root.append(Object.assign(this.card, { lang: "en" }, properties));
    this.card.append(...children);
    for (const type of KEPT_FROM_PAGE) this.host.addEventListener(type, (event) => event.stopPropagation());
    // Outside a modal dialog it would be inert.
    const dialog = lineage(anchor).find((each) => each.matches('dialog[open], [role="dialog"]'));
    (dialog ?? document.documentElement).append(this.host);
    this.card.showPopover();
    if (!anchor) return;
    this.#place(anchor);
    const resizing = new ResizeObserver(() => this.#place(anchor));
    resizing.observe(this.card);
    this.#open.signal.addEventListener("abort", () => resizing.disconnect());
    const options = { capture: true, passive: true, signal: this.#open.signal };
    for (const type of ["resize", "scroll"]) addEventListener(type, () => this.#place(anchor), options);
  }

  close(): void {
    this.#open.abort();
    this.host.remove();
  }

  #place(anchor: Element): void {
    const { left, top, bottom } = anchor.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = this.card;
    const above = top - height - 2 * MARGIN_PIXELS;
    const inView = (wanted: number, room: number) =>
      `${Math.max(MARGIN_PIXELS, Math.min(wanted, room - MARGIN_PIXELS))}px`;
    const fitsBelow = bottom + height + 3 * MARGIN_PIXELS <= innerHeight;
    this.card.style.top = inView(
      above < MARGIN_PIXELS && fitsBelow ? bottom + 2 * MARGIN_PIXELS : above,
      innerHeight - height,
    );
    this.card.style.left = inView(left - MARGIN_PIXELS, innerWidth - width);
  }
}

export function heading(title: string): HTMLElement {
  return element("header", {}, element("h2", {}, title), element("span", { className: "muted" }, "Safety Stack"));
}
