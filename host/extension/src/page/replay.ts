// Gives the page the events that were held back, and then does what the browser would have done.

import { input } from "./editor.js";

const SHARED = { bubbles: true, cancelable: true, composed: true };

export const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup"] as const;

/** A copy has the key, its codes and the modifiers. */
export function replayKey(target: Element, held: KeyboardEvent, editor?: HTMLElement): void {
  const fire = (type: string) => target.dispatchEvent(new KeyboardEvent(type, held));
  const isPlain = !held.ctrlKey && !held.metaKey && !held.altKey;
  if (fire("keydown") && fire("keypress") && editor && isPlain) {
    input(editor, editor instanceof HTMLTextAreaElement ? "insertLineBreak" : "insertParagraph");
  }
  fire("keyup");
}

export function replayClick(target: Element, { clientX, clientY }: MouseEvent): void {
  const details = { ...SHARED, clientX, clientY, detail: 1, view: window, pointerType: "mouse", isPrimary: true };
  for (const type of [...PRESS_EVENTS, "click"]) {
    target.dispatchEvent(type.startsWith("mouse") ? new MouseEvent(type, details) : new PointerEvent(type, details));
  }
}

/** The clipboard can be read only during its event. With `text`, the copy has that in place of every other form of it. */
export function copyClipboard(clipboard: DataTransfer, text?: string): DataTransfer {
  const copy = new DataTransfer();
  for (const file of clipboard.files) copy.items.add(file);
  if (text !== undefined) copy.setData("text/plain", text);
  else for (const type of clipboard.types) if (type !== "Files") copy.setData(type, clipboard.getData(type));
  return copy;
}

export function replayPaste(editor: HTMLElement, clipboardData: DataTransfer): void {
  if (!editor.dispatchEvent(new ClipboardEvent("paste", { ...SHARED, clipboardData }))) return;
  input(editor, "insertFromPaste", clipboardData.getData("text/plain").replaceAll("\r\n", "\n"));
}
