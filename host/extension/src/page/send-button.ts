// No standard marks a chat's send button. One that is named so counts, and so does any beside an editor that is not
// plainly for something else: a needless check costs less than a missed one.

import { editorOf, EDITORS } from "./editor.js";
import { lineage } from "./tree.js";

const BUTTONS = 'button, [role="button"], input:is([type="submit"], [type="button"], [type="image"])';
const NEVER_SENDS =
  'a[href]:not([href^="#"]), label, select, [type="reset"], [aria-haspopup]:not([aria-haspopup="false"]), [aria-pressed]';
const SENDS = /send|submit|envo[iy]|envi[ao]|invia|verstu|verzend|wyślij|отправ|发送|傳送|送信|보내기|전송/i;
const DOES_ELSE =
  /\b(attach|upload|add|files?|voice|mic|microphone|dictate|stop|cancel|close|clear|copy|delete|remove|model|emoji|settings|tools)\b/i;
const MAX_GAP_PIXELS = 96;
const MAX_LABEL_LENGTH = 40;

/** The button, or what is drawn as one, around this element. */
export function buttonAround(target: Element): Element | undefined {
  const line = lineage(target);
  return (
    line.find((each) => each.matches(BUTTONS)) ?? line.findLast((each) => getComputedStyle(each).cursor === "pointer")
  );
}

/** The editors whose text this button may send. `lastUsed` may be in a shadow root, where no query finds it. */
export function editorsSentBy(button: Element, lastUsed: HTMLElement | undefined): HTMLElement[] {
  if (editorOf(button) || button.matches(NEVER_SENDS) || button.querySelector(EDITORS)) return [];
  const { form, type, value } = button as HTMLButtonElement;
  const caption = (button.textContent || value || "").trim();
  const names = ["aria-label", "title", "data-testid", "id", "name"].map((name) => button.getAttribute(name) ?? "");
  const label = [...names, caption.length <= MAX_LABEL_LENGTH ? caption : ""].join(" ");
  const isNamedSend = SENDS.test(label);
  if (!isNamedSend && DOES_ELSE.test(label)) return [];
  if (form && type === "submit") return editorsIn(form, lastUsed);
  for (const container of lineage(button)) {
    const editors = editorsIn(container, lastUsed);
    if (editors.length > 0)
      return isNamedSend ? editors : editors.filter((editor) => gap(editor, button) <= MAX_GAP_PIXELS);
  }
  return [];
}

export function editorsIn(container: Element, lastUsed: HTMLElement | undefined): HTMLElement[] {
  const candidates = [
    ...container.querySelectorAll(EDITORS),
    lineage(lastUsed).includes(container) ? lastUsed : undefined,
  ];
  const editors = new Set(candidates.flatMap((candidate) => editorOf(candidate) ?? []));
  return [...editors].filter((editor) => editor.checkVisibility({ checkVisibilityCSS: true }));
}

function gap(first: Element, second: Element): number {
  const [a, b] = [first.getBoundingClientRect(), second.getBoundingClientRect()];
  return Math.max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom);
}
