import { ask } from "../api";
import { box, type Child, code, element, field, form, link, note, select, span, submit } from "../dom";
import { markedText, marksAt } from "../marks";
import { BLANK, last, type Sample, sampleFields } from "../sample";
import type { Decision, Visit } from "../types";
import { badge, card, copyable, empty, heading, loader, needsScope, notice } from "../widgets";
import { locate } from "./record";

interface Remedy {
  before: Decision;
  after: Decision;
  path: string;
  candidates: string[];
  rules: string[];
  exceptions: { rule: string; pattern: string }[];
  toml: string;
  weakened: string[];
}

interface Alarm extends Partial<Pick<Remedy, "rules" | "exceptions">> {
  sample: Sample;
  reach: string;
}

const REACHES: [string, string][] = [
  ["sentence", "This sentence, word for word (narrowest)"],
  ["phrase", "The match and three words on each side"],
];

export function exceptions({ access, id }: Visit): Child[] {
  const title = heading("False alarms", "Find the narrowest exception for a text that was wrongly flagged, and test it. Nothing is changed or recorded.");
  const lacking = ["pdp:adjudicate", "safety:evaluate"].filter((scope) => !access.scopes.includes(scope));
  if (lacking.length > 0) return [title, needsScope("pdp:adjudicate,safety:evaluate", "try exceptions")];
  if (!id) return [title, workbench(last.sample)];

  const body = box("stack");
  void loader(body)(async () => {
    const { record } = await locate(id);
    const path = record.findings?.[0]?.path ?? "";
    const role = path.includes("/tool_calls/") ? "tool_call" : path.startsWith("/tools/") ? "tool_definition" : "user";
    const from = note("The log holds no text, so paste the one behind ", link(`#/records/${encodeURIComponent(id)}`, "this record"), " and say how it was read.");
    const sample = { ...BLANK, role, ...(record.adherence_level && { adherence_level: record.adherence_level }) };
    return [workbench(sample, from, record.applied_rules)];
  });
  return [title, body];
}

/** `recorded` has the rules that fired in the record that the text should be that of. */
function workbench(initial: Sample, introduction?: Child, recorded: string[] = []): HTMLElement {
  const { fields, read } = sampleFields(initial);
  const reach = select(REACHES, "sentence");
  const result = box("stack", box("card", empty("funnel", "No text yet", note("The exception appears here, with the verdict before and after it."))));
  const [load, refusal] = [loader(result), box("")];

  const propose = (alarm: Alarm) => load(async () => draw(alarm, await ask("console/exceptions", alarm)));
  function draw(alarm: Alarm, remedy: Remedy): Child[] {
    refusal.replaceChildren();
    const isOther = recorded.length > 0 && !recorded.some((rule) => remedy.before.applied_rules.includes(rule));
    const mismatch = isOther && notice("escalate", "None of the record's rules fires on this text. Check the text, how it was read and the key's profile.");
    if (remedy.candidates.length === 0) return [mismatch, nothingToExcept(remedy.before)];
    const retry = (edited: Remedy["exceptions"]) => {
      // A mistake in a pattern must leave the fields in place, to be mended.
      void loader(refusal)(async () => {
        const tried = await ask<Remedy>("console/exceptions", { ...alarm, exceptions: edited });
        await load(async () => draw(alarm, tried));
        return [];
      });
    };
    const choose = (rules: string[]) => propose({ ...alarm, rules });
    return [mismatch, alarmCard(alarm.sample, remedy, choose), remedy.exceptions.length > 0 && remedyCard(remedy, retry, refusal)];
  }

  const send = () => propose({ sample: read(), reach: reach.value });
  if (initial.text) void send();
  const actions = box("row", submit("Propose an exception"), element("kbd", {}, "Ctrl Enter"));
  return box("halves", form("card", send, introduction, fields, field("The exception covers", reach), actions), result);
}

function nothingToExcept(before: Decision): HTMLElement {
  const advice =
    before.violations.length > 0
      ? "A constitution's norm is broken. Its exceptions go in that constitution's file."
      : "No rule or pattern flags this text. If a model or a plugin did, an exception cannot overrule it.";
  return box("card", empty("check", "Nothing to make an exception for", box("row", badge(before.decision)), note(advice)));
}

function alarmCard(sample: Sample, { before, path, candidates, rules }: Remedy, choose: (rules: string[]) => unknown): HTMLElement {
  const boxes = candidates.map((rule) => element("input", { type: "checkbox", id: `wrong ${rule}`, value: rule, checked: rules.includes(rule) }));
  const choices = element("fieldset", {}, element("legend", {}, "Which rules were wrong?"), ...boxes.map((it) => element("label", { className: "rule" }, it, code(it.value))));
  choices.addEventListener("change", () => choose(boxes.filter(({ checked }) => checked).map(({ value }) => value)));
  return card("What fired", markedText(sample.text, marksAt(path, before.findings)), choices);
}

function remedyCard(remedy: Remedy, retry: (edited: Remedy["exceptions"]) => void, refusal: HTMLElement): HTMLElement {
  const { before, after, weakened } = remedy;
  const standing = remedy.rules.filter((rule) => after.applied_rules.includes(rule));
  const others = after.applied_rules.filter((rule) => !standing.includes(rule));
  const entries = remedy.exceptions.map(({ rule, pattern }, at) => {
    return { rule, input: element("input", { id: `pattern ${at}`, className: "mono", value: pattern, required: true, spellcheck: false }) };
  });
  const send = () => retry(entries.map(({ rule, input }) => ({ rule, pattern: input.value })));
  const change = span("row", badge(before.decision), "becomes", badge(after.decision));
  return card(
    "The exception",
    standing.length > 0
      ? notice("block", change, `It does not work: ${standing.join(", ")} still fires.`)
      : notice("allow", change, others.length > 0 && `Still found: ${others.join(", ")}.`),
    weakened.length > 0 && notice("escalate", `With it, the matched words pass ${weakened.join(", ")} even on their own, from anyone.`),
    copyable(remedy.toml, "Copy the exception"),
    note("Add it to the configuration file. It was tested with this key's rules, patterns and constitutions, and with no model or plugin."),
    form("stack", send, ...entries.map(({ rule, input }) => field(`Pattern for ${rule}`, input)), box("row", element("button", { id: "retest" }, "Test my changes"))),
    refusal,
  );
}
