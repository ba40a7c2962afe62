// "Scan this page": lists the text that gives orders to an agent.

import { button, counted, element } from "../../../browser/dom.js";
import { ask, type Flagged, messageOf } from "../messages.js";
import { heading, Panel } from "./panel.js";
import { type Passage, readPage } from "./passages.js";
import { lineage } from "./tree.js";

const MAX_LISTED = 50;
const EXCERPT_LENGTH = 600;
const LEAD_LENGTH = 120;
/** Tag characters are invisible twins of ASCII. */
const TAGS = /[\u{e0020}-\u{e007e}]+/gu;
const TAG_OFFSET = 0xe0000;

const world = globalThis as { scanPanel?: Panel };

function show(title: string, tone: string, body: Node[]): void {
  world.scanPanel?.close();
  const close = () => panel.close();
  const children = [heading(title), element("div", {}, ...body), element("footer", {}, button("Close", close))];
  const panel = new Panel({ role: "dialog", ariaLabel: title, className: `corner ${tone}` }, children);
  panel.card.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  panel.card.focus({ preventScroll: true });
  world.scanPanel = panel;
}

function revealed(text: string): string {
  const ascii = (tag: string) => String.fromCodePoint((tag.codePointAt(0) ?? TAG_OFFSET) - TAG_OFFSET);
  return text.replace(TAGS, (run) => ` ${Array.from(run, ascii).join("")} `);
}

function pointAt(owner: Element): void {
  const drawn = lineage(owner).find((each) => {
    const { width, height, right } = each.getBoundingClientRect();
    return Math.min(width, height, right) > 1 && each.checkVisibility({ checkOpacity: true, checkVisibilityCSS: true });
  });
  drawn?.scrollIntoView({ block: "center" });
  const outline = { outline: "3px solid #d97706", outlineOffset: "3px" };
  drawn?.animate([outline, outline], 2500);
}

function finding({ text, hiding, owner }: Passage, { reasons, start }: Flagged): HTMLElement {
  const from = Math.max(0, start - LEAD_LENGTH);
  const whole = revealed(text.slice(from).toWellFormed());
  const excerpt = `${from > 0 ? "… " : ""}${whole.slice(0, EXCERPT_LENGTH)}${whole.length > EXCERPT_LENGTH ? " …" : ""}`;
  const how = hiding ?? (revealed(text) === text ? "In plain view" : "In invisible characters");
  return element(
    "article",
    {},
    element(
      "header",
      {},
      element("h3", {}, how),
      button("Show where", () => pointAt(owner), "quiet"),
    ),
    element("blockquote", { dir: "auto" }, excerpt),
    element("p", { className: "muted" }, reasons.join(" ")),
  );
}

async function scan(): Promise<void> {
  world.scanPanel?.close();
  const { passages, unreadFrames } = readPage();
  show("Scanning this page…", "", []);
  const flagged = await ask("scan", { texts: passages.map(({ text }) => text) });
  const found = flagged.flatMap((each) =>
    passages.slice(each.index, each.index + 1).map((passage) => ({ passage, each })),
  );
  const hiddenFirst = found.toSorted((a, b) => Number(!a.passage.hiding) - Number(!b.passage.hiding));
  const notes = [
    found.length > MAX_LISTED ? `The first ${MAX_LISTED} are listed.` : "",
    `Read ${counted(passages.length, "passage")}, with patterns and no model.`,
    `Not read: images, scripts${unreadFrames > 0 ? `, ${counted(unreadFrames, "frame")} from elsewhere` : ""}.`,
  ];
  const body = hiddenFirst.slice(0, MAX_LISTED).map(({ passage, each }) => finding(passage, each));
  body.push(element("p", { className: "muted" }, notes.join(" ").trim()));
  if (found.length > 0) show(`${counted(found.length, "passage")} aimed at AI agents`, "danger", body);
  else show("No instructions for agents found", "", body);
}

// The browser's own viewer draws such a file, and leaves none of its text in the document.
const reading =
  document.contentType === "application/pdf" ? Promise.reject(new Error("A PDF cannot be read.")) : scan();
reading.catch((error) => show("This page was not scanned", "danger", [element("p", {}, messageOf(error))]));
