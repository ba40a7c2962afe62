// Shows a judged text with its spans marked.

import { type Child, code, element, span } from "./dom";
import type { Finding } from "./types";
import { table } from "./widgets";

/** From the weakest. Where spans overlap, the strongest gives the colour. */
const TONES = ["weak", "modify", "escalate", "block"] as const;
/** Controls and invisible characters could hide or reorder what is shown. */
const UNSEEN = /((?![\n\t])[\p{Cc}\p{Cf}\u2028\u2029])/u;

/** Offsets are in UTF-8 bytes. */
export interface Mark {
  start: number;
  end: number;
  tone: (typeof TONES)[number];
  label: string;
}

function markOf({ start, end, rule, code: kind }: Finding): Mark {
  // The classifier's span is a whole sentence, so it must not drown the exact ones inside it.
  const isVague = kind === "possible_attack" || rule.startsWith("injection.classifier.");
  return { start, end, label: rule, tone: isVague ? "weak" : kind === "pii" || kind === "secret" ? "modify" : "block" };
}

export function marksAt(path: string, findings: Finding[]): Mark[] {
  return findings.filter((finding) => finding.path === path).map(markOf);
}

function slicer(text: string): (start: number, end?: number) => string {
  const [bytes, decoder] = [new TextEncoder().encode(text), new TextDecoder("utf-8", { ignoreBOM: true })];
  return (start, end) => decoder.decode(bytes.subarray(start, end));
}

function visible(text: string): Child[] {
  const escape = (character: string) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
  const pieces = text.split(UNSEEN).map((piece, at) => (at % 2 ? span("unseen", escape(piece)) : piece));
  // A text may have more pieces than a call can take arguments.
  const fragment = document.createDocumentFragment();
  pieces.forEach((piece) => fragment.append(piece));
  return [fragment];
}

export function markedText(text: string, marks: Mark[] = []): HTMLElement {
  const slice = slicer(text);
  const cuts = [...new Set([0, ...marks.flatMap(({ start, end }) => [start, end])])].toSorted((a, b) => a - b);
  const pieces = cuts.flatMap((cut, at) => {
    const [words, over] = [visible(slice(cut, cuts[at + 1])), marks.filter(({ start, end }) => start <= cut && cut < end)];
    const className = TONES.findLast((tone) => over.some((mark) => mark.tone === tone));
    return className ? [element("mark", { className, title: over.map(({ label }) => label).join(", ") }, ...words)] : words;
  });
  return element("div", { className: "text" }, ...pieces);
}

/** With a text, each finding in it is quoted. Without, its place is given. */
export function findingsTable(findings: Finding[], sample?: { text: string; path: string }): HTMLElement {
  const slice = slicer(sample?.text ?? "");
  const rows = findings.map((finding) => {
    const { rule, path, start, end } = finding;
    const isQuoted = path === sample?.path && start < end;
    const where = isQuoted ? span("quote", ...visible(slice(start, Math.min(end, start + 400)))) : code(path);
    return [span("rule", span(`dot ${markOf(finding).tone}`), code(rule)), where, start < end && `${start}–${end}`];
  });
  return table("findings", ["Rule", sample ? "Match" : "Place", "Bytes"], rows);
}
