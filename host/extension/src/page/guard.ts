// Runs on enabled sites. It hears each gesture that may send text before the page does, and holds it for the check.

import { ask } from "../messages.js";
import { Checkpoint } from "./checkpoint.js";
import { editorOf } from "./editor.js";
import { isInNotice } from "./notice.js";
import { copyClipboard, PRESS_EVENTS, replayClick, replayKey } from "./replay.js";
import { buttonAround, editorsIn, editorsSentBy } from "./send-button.js";
import { focused } from "./tree.js";

/** The code of a key that an input method has taken. */
const COMPOSING = 229;

/** The page does not share these globals. */
const world = globalThis as { isGuarded?: boolean };

const listening = new AbortController();
const checkpoint = new Checkpoint(() => {
  listening.abort();
  world.isGuarded = false;
});
let lastUsed: HTMLElement | undefined;
let heldKey: string | undefined;

function listen<Type extends keyof WindowEventMap>(type: Type, hear: (event: WindowEventMap[Type]) => void): void {
  const options = { capture: true, signal: listening.signal };
  addEventListener(type, (event) => checkpoint.isReplaying || hear(event), options);
}

function hold(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function targetOf(event: Event): Element | undefined {
  return isInNotice(event) ? undefined : event.composedPath().find((target) => target instanceof Element);
}

/** A real key's event hides a target in a closed shadow root, but that has the focus. */
function typedInto(event: Event): Element | undefined {
  const target = targetOf(event);
  return target && event.isTrusted ? focused() : target;
}

function sentBy(target: Element | undefined): HTMLElement[] {
  const button = target && buttonAround(target);
  return button ? editorsSentBy(button, lastUsed) : [];
}

function onKeyDown(event: KeyboardEvent): void {
  const isComposing = event.isComposing || event.keyCode === COMPOSING;
  if (event.key === "Escape" && !isComposing && checkpoint.cancel()) return hold(event);
  // The key may call a sent message back into the editor.
  if (event.key !== "Enter") checkpoint.forgetClearances();
  if (event.key !== "Enter" && event.key !== " ") return;
  const target = typedInto(event);
  const editor = editorOf(target);
  const isNewLine = event.shiftKey && !event.ctrlKey && !event.metaKey;
  // On a real button, the browser makes a click of the key.
  if (!target || target.matches("button, input") || (editor && (event.key === " " || isNewLine))) return;
  const editors = editor ? [editor] : sentBy(target);
  if (!checkpoint.mustHold(editors)) return;
  heldKey = event.key;
  // The input method keeps its key. Some pages would take it for a send.
  if (isComposing) return event.stopImmediatePropagation();
  hold(event);
  checkpoint.send(editors, () => {
    editor?.focus();
    replayKey(target, event, editor);
  });
}

function onKeyUp(event: KeyboardEvent): void {
  if (event.key !== heldKey) return;
  heldKey = undefined;
  hold(event);
}

/** Some pages send before the click. They get these events with its replay. */
function onPress(event: Event): void {
  const isPrimary = !(event instanceof MouseEvent) || event.button === 0;
  if (isPrimary && checkpoint.mustHold(sentBy(targetOf(event)))) event.stopImmediatePropagation();
}

function onClick(event: MouseEvent): void {
  const target = targetOf(event);
  const editors = sentBy(target);
  if (!target || !checkpoint.mustHold(editors)) return;
  hold(event);
  const button = buttonAround(target);
  // A mask may have made the page draw the button's icon anew.
  checkpoint.send(editors, () => replayClick(target.isConnected ? target : (button ?? target), event));
}

function onSubmit(event: SubmitEvent): void {
  const form = event.target;
  if (!(form instanceof HTMLFormElement)) return;
  const editors = editorsIn(form, lastUsed);
  if (!checkpoint.mustHold(editors)) return;
  hold(event);
  checkpoint.send(editors, () => form.requestSubmit(event.submitter?.isConnected ? event.submitter : null));
}

function onPaste(event: ClipboardEvent): void {
  const editor = editorOf(typedInto(event));
  if (!editor || !event.clipboardData?.getData("text/plain").trim()) return;
  hold(event);
  checkpoint.paste(editor, copyClipboard(event.clipboardData));
}

function onFocus(): void {
  const editor = editorOf(focused());
  if (!editor) return;
  lastUsed = editor;
  // The engine starts while the person types. A failure is shown by the check.
  ask("warmUp", {}).catch(() => {});
}

if (!world.isGuarded) {
  world.isGuarded = true;
  listen("keydown", onKeyDown);
  listen("keyup", onKeyUp);
  for (const type of [...PRESS_EVENTS, "touchstart", "touchend"] as const) listen(type, onPress);
  listen("click", onClick);
  listen("submit", onSubmit);
  listen("paste", onPaste);
  listen("focusin", onFocus);
  listen("beforeinput", (event) => event.isTrusted && checkpoint.noteEdit());
}
