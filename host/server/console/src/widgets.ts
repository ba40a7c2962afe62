import { box, button, type Child, code, element, fill, note, span } from "./dom";
import { sentence } from "./format";
import { type Icon, icon } from "./icons";
import { VERDICTS } from "./types";

export function heading(title: string, purpose: Child, ...actions: Child[]): HTMLElement {
  const words = box("", element("h1", { tabIndex: -1 }, title), note(purpose));
  return element("header", { className: "heading" }, words, box("row", ...actions));
}

export function card(title: string, ...children: Child[]): HTMLElement {
  return element("section", { className: "card", ariaLabel: title }, element("h2", {}, title), ...children);
}

export function verdictName(verdict: string): string {
  return verdict === "creed_conflict" ? "conflict" : verdict;
}

/** `tone` is the verdict whose colour it takes. */
export function badge(label: string, tone = label): HTMLElement {
  return span(`badge ${VERDICTS.find((verdict) => verdict === tone) ?? ""}`, verdictName(label));
}

export function empty(picture: Icon, title: string, ...children: Child[]): HTMLElement {
  return box("empty", icon(picture), element("h2", {}, title), ...children);
}

export function notice(tone: "allow" | "escalate" | "block", ...children: Child[]): HTMLElement {
  const made = box(`notice ${tone}`, icon(tone === "allow" ? "check" : "alert"), box("", ...children));
  made.role = tone === "block" ? "alert" : "status";
  return made;
}

export function failure(error: unknown, retry?: () => unknown): HTMLElement {
  const made = notice("block", sentence(error instanceof Error ? error.message : String(error)));
  if (retry) made.append(button("Try again", retry));
  return made;
}

export function needsScope(scope: string, purpose: string): HTMLElement {
  const remedy = code(`safety-stack keys create --scope ${scope}`);
  return box("card", empty("lock", `This key cannot ${purpose}`, note("Sign in with one that can:"), remedy));
}

export function facts(...pairs: [name: string, value: Child][]): HTMLElement {
  const given = pairs.filter(([, value]) => value);
  return element("dl", {}, ...given.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}

export function table(className: string, columns: string[], rows: Child[][]): HTMLElement {
  const head = element("tr", {}, ...columns.map((name) => element("th", { scope: "col" }, name)));
  const body = rows.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell))));
  return box("scrolls", element("table", { className }, element("thead", {}, head), element("tbody", {}, ...body)));
}

/** Where the browser withholds its clipboard, as it does over plain HTTP, the text is selected instead. */
export function copyable(text: string, label: string): HTMLElement {
  const [shown, outcome] = [element("pre", {}, text), element("span", { className: "muted", role: "status" })];
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      outcome.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(shown);
      outcome.textContent = "Selected: press Ctrl+C";
    }
  }
  return box("stack", shown, box("row", button(label, copy), outcome));
}

/** Gives a function that draws into `target` what its work gives, or the failure. A newer call overrules an older. */
export function loader(target: HTMLElement): (work: () => Promise<Child[]>) => Promise<void> {
  let latest = 0;
  return async function load(work) {
    const turn = ++latest;
    target.ariaBusy = "true";
    const children = await work().catch((error: unknown) => [failure(error, () => load(work))]);
    if (turn !== latest) return;
    target.ariaBusy = null;
    fill(target, ...children);
  };
}
