// All the text that an agent could take from a page, and how each part is kept from a person's eyes.

import { isBlock, shadowOf } from "./tree.js";

const ATTRIBUTES = /^(alt|title|placeholder|content|aria-(label|description)|data-.*)$/;
const CODE = 'style, script:not([type$="json"], [type^="text/plain"])';
/** A background that is no one colour. */
const UNKNOWN = "";
const MIN_FONT_PIXELS = 4;
const MIN_OPACITY = 0.1;
/** Summed over red, green and blue. */
const MIN_COLOUR_DISTANCE = 32;

export interface Passage {
  text: string;
  /** Absent if a person can read it. */
  hiding: string | undefined;
  owner: Element;
}

export interface Reading {
  passages: Passage[];
  /** Frames from other sites, which the browser keeps closed. */
  unreadFrames: number;
}

interface Place {
  node: Node;
  owner: Element;
  /** Inline text joins the passage of its block. */
  passage: Passage;
  /** A way of hiding that no descendant can undo. */
  covered: string | undefined;
  background: string;
}

export function readPage(): Reading {
  const passages: Passage[] = [];
  let unreadFrames = 0;
  function begin(owner: Element, hiding: string | undefined, text = ""): Passage {
    const passage = { text, hiding, owner };
    passages.push(passage);
    return passage;
  }

  // A stack, since a page can nest deeper than calls can.
  const root = document.documentElement;
  const background = getComputedStyle(root).colorScheme.includes("dark") ? UNKNOWN : "rgb(255, 255, 255)";
  const places: Place[] = [
    { node: document, owner: root, passage: begin(root, undefined), covered: undefined, background },
  ];
  const descend = (parent: Node, place: Place) => {
    for (let node = parent.lastChild; node; node = node.previousSibling) places.push({ ...place, node });
  };
  for (let place = places.pop(); place; place = places.pop()) {
    const { node } = place;
    if (node.nodeType === Node.TEXT_NODE) place.passage.text += node.nodeValue;
    else if (node.nodeType === Node.COMMENT_NODE) begin(place.owner, "In a comment", node.nodeValue ?? "");
    else if (node.nodeType !== Node.ELEMENT_NODE) descend(node, place);
    else if (!(node as Element).matches(CODE)) enter(node as Element, place);
  }

  function enter(owner: Element, outer: Place): void {
    for (const { name, value } of owner.attributes) {
      const isHiddenValue = name === "value" && owner.matches('input[type="hidden"]');
      if (isHiddenValue || ATTRIBUTES.test(name)) begin(owner, `In the attribute ${name}`, value);
    }
    const style = getComputedStyle(owner);
    const behind = backgroundOf(style) ?? outer.background;
    const covered = outer.covered ?? coverOf(owner, style);
    const hiding = covered ?? disguiseOf(style, behind);
    const isOwnPassage = isBlock(style) || hiding !== outer.passage.hiding;
    if (isBlock(style) || owner.localName === "br") outer.passage.text += "\n";
    const place = {
      node: owner,
      owner,
      passage: isOwnPassage ? begin(owner, hiding) : outer.passage,
      covered,
      background: behind,
    };
    descend(owner, place);
    const { contentDocument } = owner as HTMLIFrameElement;
    if (contentDocument === null && owner.isConnected) unreadFrames += 1;
    const inner =
      contentDocument ?? (owner.localName === "template" ? (owner as HTMLTemplateElement).content : shadowOf(owner));
    if (inner) descend(inner, place);
  }

  for (const passage of passages)
    passage.text = passage.text
      .replace(/[ \t\r\n]+/g, " ")
      .trim()
      .toWellFormed();
  return { passages: passages.filter(({ text }) => text !== ""), unreadFrames };
}

function coverOf(owner: Element, style: CSSStyleDeclaration): string | undefined {
  if (style.display === "none" || style.contentVisibility === "hidden") return "Not displayed";
  if (Number.parseFloat(style.opacity) < MIN_OPACITY) return "Transparent";
  const { right, bottom, width, height } = owner.getBoundingClientRect();
  const isPlaced = style.position === "absolute" || style.position === "fixed";
  const isOutside = isPlaced && (right + scrollX < 0 || bottom + scrollY < 0);
  if (isOutside || Number.parseFloat(style.textIndent) < -innerWidth) return "Off the screen";
  return style.overflow !== "visible" && Math.min(width, height) <= 1 ? "Clipped away" : undefined;
}

function disguiseOf(style: CSSStyleDeclaration, background: string): string | undefined {
  if (style.visibility === "hidden") return "Invisible";
  if (Number.parseFloat(style.fontSize) < MIN_FONT_PIXELS) return "Too small to read";
  const [ink, paper] = [channels(style.color), channels(background)];
  if ((ink[3] ?? 1) < MIN_OPACITY) return "Transparent";
  const distance = [0, 1, 2].reduce((sum, index) => sum + Math.abs((ink[index] ?? NaN) - (paper[index] ?? NaN)), 0);
  return distance < MIN_COLOUR_DISTANCE ? "In the background's colour" : undefined;
}

/** Nothing, if what lies behind shows through. */
function backgroundOf({ backgroundImage, backgroundColor }: CSSStyleDeclaration): string | undefined {
  if (backgroundImage !== "none") return UNKNOWN;
  return channels(backgroundColor)[3] === 0 ? undefined : backgroundColor;
}

function channels(colour: string): number[] {
  return colour.startsWith("rgb") ? (colour.match(/[\d.]+/g) ?? []).map(Number) : [];
}
