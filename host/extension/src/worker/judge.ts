import { type AuditLog, createStack, type Decision, openLog, type Stack } from "safety-stack";

import type { Answer, Flagged, Question } from "../messages.js";
import { appendNote } from "../records.js";
import { type Effective, isSetUp, readSettings, stackOptions } from "../settings.js";
import { isEnabled, nameOf, siteOf } from "../sites.js";

/** On a page, these are no sign of instructions. */
const HARMLESS_CODES = ["pii", "secret", "custom_pattern"];

interface Started {
  stack: Stack;
  log: AuditLog;
}

let current: { key: string; started: Promise<Started> } | undefined;

/** Starts the engine again whenever the settings differ, or the last start failed. */
function start(settings: Effective): Promise<Started> {
  const options = stackOptions(settings);
  const key = JSON.stringify(options);
  if (current?.key !== key) {
    const started = openLog().then(async (log) => ({ log, stack: await createStack({ ...options, audit: log }) }));
    current = { key, started };
    started.catch(() => (current = undefined));
  }
  return current.started;
}

export async function warmUp(): Promise<null> {
  await start(await readSettings());
  return null;
}

export async function check(
  { text, gesture }: Question<"check">,
  { origin = "", tab }: chrome.runtime.MessageSender,
): Promise<Answer<"check">> {
  // A sandboxed frame has no origin of its own.
  const site = siteOf(origin === "null" ? (tab?.url ?? "") : origin);
  if (site && origin !== "null" && !(await isEnabled(site))) return "site_is_off";
  const settings = await readSettings();
  if (!isSetUp(settings)) return "not_set_up";
  const { stack, log } = await start(settings);
  const decision = await stack.check(text);
  await appendNote(log, { type: "source", decision_id: decision.id, site: nameOf(site ?? ""), gesture });
  return { decision, mayOverride: settings.allowSendAnyway };
}

/** The page lets the text go only once this has resolved. */
export async function override({ decisionId }: Question<"override">): Promise<null> {
  const settings = await readSettings();
  if (!settings.allowSendAnyway) throw new Error("The settings no longer allow that.");
  await appendNote((await start(settings)).log, { type: "override", decision_id: decisionId });
  return null;
}

/** Judges each text as an agent's tool would have brought it. */
export async function scan({ texts }: Question<"scan">): Promise<Flagged[]> {
  const { stack } = await start(await readSettings());
  const flagged: Flagged[] = [];
  for (const [index, text] of texts.entries()) {
    const decision = await stack.scan({ messages: [{ role: "tool", content: text }] });
    const isAttack = decision.reason_codes.some((code) => !HARMLESS_CODES.includes(code) && code !== "possible_attack");
    if (isAttack) flagged.push({ index, reasons: decision.reasons, start: firstMatch(text, decision) });
  }
  return flagged;
}

function firstMatch(text: string, { findings }: Decision): number {
  const starts = findings.filter(({ code }) => !HARMLESS_CODES.includes(code)).map(({ start: byte }) => byte);
  const before = new TextEncoder().encode(text).subarray(0, starts.length > 0 ? Math.min(...starts) : 0);
  return new TextDecoder().decode(before).length;
}
