// The frame around the views: navigation, the theme and the shortcuts.

import { box, button, type Child, element, link, note, select, span } from "./dom";
import { keyName } from "./format";
import { type Icon, icon } from "./icons";
import type { Access, Visit } from "./types";
import { decisions } from "./views/decisions";
import { exceptions } from "./views/exceptions";
import { log } from "./views/log";
import { playground } from "./views/playground";
import { record } from "./views/record";
import { reviews } from "./views/reviews";
import { empty, heading } from "./widgets";

type View = (visit: Visit) => Child[];

const THEME = "safety-stack.theme";
const SECTIONS: [name: string, label: string, picture: Icon, view: View][] = [
  ["decisions", "Decisions", "chart", decisions],
  ["playground", "Playground", "play", playground],
  ["exceptions", "False alarms", "funnel", exceptions],
  ["reviews", "Reviews", "tray", reviews],
  ["log", "Audit log", "shield", log],
];

const unknown: View = () => [heading("Not found", "The console has no such page."), empty("alert", "Nothing is here", link("#/decisions", "See the decisions"))];

export function applyTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "";
}

/** Takes over the page until `signal` is aborted. */
export function shell(access: Access, signOut: () => unknown, signal: AbortSignal): void {
  const main = element("main", { tabIndex: -1 });
  const links = SECTIONS.map(([name, label, picture], at) => {
    const hint = element("kbd", { ariaHidden: "true" }, `${at + 1}`);
    return element("a", { href: `#/${name}`, ariaKeyShortcuts: `${at + 1}` }, icon(picture), span("gap", label), hint);
  });
  const side = [box("brand", icon("shield"), "safety-stack"), element("nav", {}, ...links), footer(access, signOut)];
  document.body.replaceChildren(button("Skip to the content", () => main.focus(), "skip"), element("aside", {}, ...side), main);

  let visit = new AbortController();
  function route() {
    visit.abort();
    visit = new AbortController();
    const [path = "", query] = location.hash.split("?");
    const [, name = "decisions", id = ""] = path.split("/");
    const section = SECTIONS.findIndex(([known]) => known === (name === "records" ? "decisions" : name));
    const view = name === "records" ? record : (SECTIONS[section]?.[3] ?? unknown);
    links.forEach((item, at) => (item.ariaCurrent = at === section ? "page" : null));
    const children = view({ access, id, query: new URLSearchParams(query), signal: AbortSignal.any([signal, visit.signal]) });
    main.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
    const title = main.querySelector("h1");
    document.title = `${title?.textContent} · safety-stack`;
    title?.focus();
  }

  function shortcut(event: KeyboardEvent) {
    const field = event.target instanceof HTMLElement && event.target.closest<HTMLElement>("input, textarea, select");
    if (field && event.key === "Escape") main.focus({ preventScroll: true });
    if (field || event.ctrlKey || event.metaKey || event.altKey) return;
    if (/^[1-9]$/.test(event.key)) links[Number(event.key) - 1]?.click();
    if (event.key === "/") {
      event.preventDefault();
      main.querySelector<HTMLElement>("textarea, input:not([type=datetime-local])")?.focus();
    }
  }
  addEventListener("hashchange", route, { signal });
  addEventListener("keydown", shortcut, { signal });
  route();
}

function footer(access: Access, signOut: () => unknown): HTMLElement {
  const theme = select([["", "System theme"], ["light", "Light"], ["dark", "Dark"]], localStorage.getItem(THEME) ?? "");
  theme.ariaLabel = "Theme";
  theme.addEventListener("change", () => {
    localStorage.setItem(THEME, theme.value);
    applyTheme();
  });
  const who = access.key ? box("row", span("gap who", keyName(access, access.key)), button("Sign out", signOut, "quiet")) : note("No keys: local use only");
  return element("footer", {}, who, theme, note(`Version ${access.version}${access.offline ? " · offline" : ""}`));
}
