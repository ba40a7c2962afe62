// What the person sees beside the editor.

import type { Verdict } from "safety-stack";

import { button, element } from "../../../browser/dom.js";
import { ask, type Gesture, type Judged } from "../messages.js";
import { bookmark } from "./editor.js";
import { splitAtMasks } from "./masks.js";
import { heading, Panel } from "./panel.js";

/** A quicker check shows nothing. */
const PROGRESS_DELAY_MS = 400;
const MAX_PREVIEW_PARTS = 200;
/** Of a longer stretch between masks, only the ends are shown. */
const MAX_CONTEXT_LENGTH = 160;

export type Choice = "masked" | "anyway" | "again" | "back";

interface Content {
  title: string;
  tone: "warning" | "danger";
  body: Node[];
  choices: [label: string, choice: Choice | "settings"][];
}

const VERBS: Record<Gesture, [string, string]> = { send: ["Send", "Not sent"], paste: ["Paste", "Not pasted"] };
const CAUSES: Record<Verdict, string> = {
  allow: "",
  modify: "this has details to mask",
  escalate: "this needs a second look",
  creed_conflict: "two of your rules conflict",
  block: "this was blocked",
};

let shown: { panel: Panel; choose(choice: Choice): void } | undefined;

export function isAsking(): boolean {
  return shown !== undefined;
}

export function isInNotice(event: Event): boolean {
  return shown !== undefined && event.composedPath().includes(shown.panel.host);
}

export function dismiss(): void {
  shown?.choose("back");
}

export async function withProgress<T>(editor: HTMLElement, work: Promise<T>): Promise<T> {
  let panel: Panel | undefined;
  const words = [element("span", {}, "Checking…"), element("span", { className: "muted" }, "Esc cancels")];
  const timer = setTimeout(
    () => (panel = new Panel({ role: "status", className: "progress" }, words, editor)),
    PROGRESS_DELAY_MS,
  );
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    panel?.close();
  }
}

export function maskedText({ decision }: Judged): string | undefined {
  const content = decision.messages?.[0]?.content;
  return typeof content === "string" ? content : undefined;
}

export function showDecision(editor: HTMLElement, gesture: Gesture, judged: Judged): Promise<Choice> {
  const { decision: verdict, reasons, guidance, retryable } = judged.decision;
  const [verb, held] = VERBS[gesture];
  const masked = maskedText(judged);
  const list = element("ul", {}, ...reasons.map((reason) => element("li", {}, reason)));
  const body: Node[] = retryable ? outage(list) : [list];
  if (masked !== undefined) body.push(preview(masked));
  if (guidance && !retryable) body.push(element("p", {}, guidance));

  const choices: Content["choices"] = [];
  if (masked !== undefined) choices.push([`${verb} masked`, "masked"]);
  if (retryable) choices.push(["Try again", "again"], ["Settings", "settings"]);
  choices.push([gesture === "send" ? "Keep editing" : "Cancel", "back"]);
  if (judged.mayOverride) choices.push([`${verb} anyway`, "anyway"]);
  const title = `${held}: ${retryable ? "the check could not finish" : CAUSES[verdict]}`;
  return show(editor, { title, tone: verdict === "block" ? "danger" : "warning", body, choices });
}

/** With no decision there is nothing to override. */
export function showFailure(editor: HTMLElement, gesture: Gesture, cause: string): Promise<Choice> {
  const title = `${VERBS[gesture][1]}: this could not be checked`;
  const choices: Content["choices"] = chrome.runtime?.id
    ? [
        ["Try again", "again"],
        ["Settings", "settings"],
      ]
    : [];
  return show(editor, {
    title,
    tone: "danger",
    body: [element("p", {}, cause)],
    choices: [...choices, ["Close", "back"]],
  });
}

/** The engine's reasons for one are written for an operator. */
function outage(reasons: Node): Node[] {
  return [
    element(
      "p",
      {},
      "The model gave no verdict. Start Ollama, or open the settings to test it or to choose offline mode.",
    ),
    element("details", { className: "muted" }, element("summary", {}, "Details"), reasons),
  ];
}

function preview(masked: string): HTMLElement {
  const half = MAX_CONTEXT_LENGTH / 2;
  const shortened = (text: string) =>
    text.length > MAX_CONTEXT_LENGTH ? `${text.slice(0, half)} … ${text.slice(-half)}` : text;
  const parts = splitAtMasks(masked);
  const listed = parts.slice(0, MAX_PREVIEW_PARTS);
  const nodes = listed.map((part, place) => (place % 2 === 1 ? element("mark", {}, part) : shortened(part)));
  if (listed.length < parts.length) nodes.push(" …");
  return element("blockquote", { ariaLabel: "The masked text", dir: "auto" }, ...nodes);
}

function show(editor: HTMLElement, { title, tone, body, choices }: Content): Promise<Choice> {
  const restore = bookmark(editor);
  return new Promise((resolve) => {
    function choose(choice: Choice | "settings"): void {
      if (choice === "settings") return void ask("openOptions", {}).catch(() => {});
      const hadFocus = document.activeElement === panel.host || document.activeElement === document.body;
      panel.close();
      shown = undefined;
      if (hadFocus) restore();
      resolve(choice);
    }
    const buttons = choices.map(([label, choice], place) => {
      return button(label, () => choose(choice), choice === "anyway" ? "quiet" : place === 0 ? "primary" : "");
    });
    const description = element("div", { id: "description" }, ...body);
    const children = [heading(title), description, element("footer", {}, ...buttons)];
    const panel = new Panel({ role: "alertdialog", ariaLabel: title, className: tone }, children, editor);
    panel.card.setAttribute("aria-describedby", description.id);
    shown = { panel, choose };
    // Not a button: a key that was meant for the editor must not choose.
    panel.card.focus({ preventScroll: true });
  });
}
