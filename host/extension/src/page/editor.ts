// Reads and edits a textarea or a contenteditable, in ways that the page's own editor notices.

import { editsBetween } from "./masks.js";
import { isBlock, pause } from "./tree.js";

export const EDITORS = 'textarea, [contenteditable]:not([contenteditable="false"])';

/** The browser takes seconds to type more than this into a textarea. */
const MAX_TYPED_LENGTH = 10_000;

/** Where a stretch of a contenteditable's text begins. */
interface Piece {
  node: Text;
  start: number;
}

/** The editor that this element is, or is in. */
export function editorOf(target: Element | undefined): HTMLElement | undefined {
  if (target instanceof HTMLTextAreaElement) return target.readOnly || target.disabled ? undefined : target;
  if (!(target instanceof HTMLElement && target.isContentEditable)) return undefined;
  return editorOf(target.parentElement ?? undefined) ?? target;
}

export function textOf(editor: HTMLElement): string {
  return (editor instanceof HTMLTextAreaElement ? editor.value : flatten(editor).text).toWellFormed();
}

function flatten(editor: HTMLElement): { text: string; pieces: Piece[] } {
  const pieces: Piece[] = [];
  let text = "";
  let isLineOpen = false;
  function endLine(): void {
    text += "\n";
    isLineOpen = false;
  }
  function visit(node: Node): void {
    if (node instanceof Text && node.length > 0) {
      pieces.push({ node, start: text.length });
      // Browsers type a no-break space wherever a plain one would collapse.
      text += node.data.replaceAll("\u00a0", " ");
      isLineOpen = true;
    } else if (node instanceof HTMLBRElement) {
      endLine();
    } else if (node instanceof Element) {
      const hasOwnLines = isBlock(getComputedStyle(node));
      if (hasOwnLines && isLineOpen) endLine();
      node.childNodes.forEach(visit);
      if (hasOwnLines && isLineOpen) endLine();
    }
  }
  editor.childNodes.forEach(visit);
  return { text: text.trimEnd(), pieces };
}

/** Gives a function that puts the focus and the selection back. Text that is typed meanwhile comes after them. */
export function bookmark(editor: HTMLElement): () => void {
  const before = textOf(editor);
  const { selectionStart: start, selectionEnd: end } = editor as HTMLTextAreaElement;
  const range = selectedRange(editor)?.cloneRange();
  return () => {
    editor.focus({ preventScroll: true });
    if (editor instanceof HTMLTextAreaElement) editor.setSelectionRange(start, textOf(editor) === before ? end : start);
    else if (range && editor.contains(range.commonAncestorContainer)) select(range);
  };
}

function selectedRange(editor: HTMLElement): Range | undefined {
  const selection = (editor.getRootNode() as Document).getSelection();
  return selection?.rangeCount ? selection.getRangeAt(0) : undefined;
}

function select({ startContainer, startOffset, endContainer, endOffset }: Range): void {
  getSelection()?.setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
}

/** Selects a stretch of what `textOf` gives. */
function selectText(editor: HTMLElement, start: number, end: number): void {
  if (editor instanceof HTMLTextAreaElement) return editor.setSelectionRange(start, end);
  const { pieces } = flatten(editor);
  const first = pieces.findLast((piece) => piece.start <= start) ?? pieces[0];
  const last = pieces.findLast((piece) => piece.start < end) ?? first;
  if (!first || !last) return;
  const within = (piece: Piece, index: number) => Math.max(0, Math.min(index - piece.start, piece.node.length));
  getSelection()?.setBaseAndExtent(first.node, within(first, start), last.node, within(last, end));
}

/** Puts the caret this many characters before the text's end. */
export function placeCaret(editor: HTMLElement, fromEnd: number): void {
  const index = textOf(editor).length - fromEnd;
  selectText(editor, index, index);
}

/** How many characters follow the caret. */
export function afterCaret(editor: HTMLElement): number {
  if (editor instanceof HTMLTextAreaElement) return editor.value.length - editor.selectionEnd;
  const { text, pieces } = flatten(editor);
  const range = selectedRange(editor);
  const piece = pieces.find(({ node }) => node === range?.endContainer);
  return piece && range ? Math.max(0, text.length - piece.start - range.endOffset) : 0;
}

/** Does to the selection what the browser would for this input: the page may take it over. */
export function input(editor: HTMLElement, inputType: string, data: string | null = null): void {
  const details = { inputType, data, bubbles: true, composed: true };
  if (!editor.dispatchEvent(new InputEvent("beforeinput", { ...details, cancelable: true }))) return;
  if (editor instanceof HTMLTextAreaElement && data !== null && data.length > MAX_TYPED_LENGTH) {
    editor.setRangeText(data, editor.selectionStart, editor.selectionEnd, "end");
    editor.dispatchEvent(new InputEvent("input", details));
  } else {
    // Nothing has replaced this command for an edit that can be undone.
    document.execCommand(data === null ? inputType : "insertText", false, data ?? undefined);
  }
}

export async function mask(editor: HTMLElement, masked: string): Promise<void> {
  const original = textOf(editor);
  const whole = [{ start: 0, end: original.length, text: masked }];
  editor.focus();
  for (const edit of editor instanceof HTMLTextAreaElement ? whole : editsBetween(original, masked).toReversed()) {
    selectText(editor, edit.start, edit.end);
    await pause();
    input(editor, "insertText", edit.text);
    await pause();
  }
  placeCaret(editor, 0);
}
