import { openLog, type Verdict } from "safety-stack";

import { element } from "../../../browser/dom.js";
import { messageOf } from "../messages.js";
import { type Entry, recentEntries } from "../records.js";
import { type Effective, isSetUp, readSettings } from "../settings.js";
import { disable, enable, isEnabled, missingSites, nameOf, requiredSites, siteOf } from "../sites.js";
import { byId, keepDrawn } from "./document.js";

const LISTED = 20;

const OUTCOMES: Record<Verdict, [label: string, tone: string]> = {
  allow: ["Passed", "accent"],
  modify: ["Held to mask", "warning"],
  escalate: ["Held", "warning"],
  creed_conflict: ["Held", "warning"],
  block: ["Blocked", "danger"],
};

const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const site = tab?.url ? siteOf(tab.url) : undefined;
const toggle = byId<HTMLInputElement>("enabled");

function complain(error: unknown): void {
  byId("problem").textContent = messageOf(error);
}

function summary(settings: Effective): string {
  if (settings.bundle !== undefined) return "Your organisation sets the rules.";
  if (!isSetUp(settings)) return "Not set up: choose how to check, in the settings.";
  return `${settings.mode === "offline" ? "Offline, with no model" : `With ${settings.model}`} · level ${settings.level}`;
}

async function draw(): Promise<void> {
  byId("mode").textContent = summary(await readSettings());
  byId("site").textContent = site ? `Check messages on ${nameOf(site)}` : "This page cannot be checked";
  toggle.checked = site !== undefined && (await isEnabled(site));
  toggle.disabled = site === undefined || (toggle.checked && (await requiredSites()).includes(site));
  byId<HTMLButtonElement>("scan").disabled = site === undefined;
  const missing = (await missingSites()).map(nameOf).join(", ");
  if (missing) complain(`Your organisation requires checks on ${missing}. Allow them in the settings.`);
}

function item({ decision, site: source, gesture, isOverridden }: Entry): HTMLElement {
  const overridden = [gesture === "paste" ? "Pasted anyway" : "Sent anyway", "danger"];
  const [label, tone = ""] = isOverridden ? overridden : OUTCOMES[decision.decision];
  const time = new Date(decision.timestamp * 1000);
  const isToday = time.toDateString() === new Date().toDateString();
  const when = time.toLocaleString(undefined, isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
  const top = [
    element("strong", { className: tone }, label),
    element("span", { className: "site" }, source),
    element("time", { className: "muted", dateTime: time.toISOString() }, when),
  ];
  const reasons = decision.reasons.join(" ");
  return element(
    "li",
    {},
    element("div", { className: "row" }, ...top),
    reasons !== "" && element("p", { className: "muted" }, reasons),
  );
}

async function drawRecent(): Promise<void> {
  const entries = await recentEntries(await openLog(), LISTED);
  byId("recent").replaceChildren(...entries.map(item));
  byId("none").hidden = entries.length > 0;
}

async function scan(): Promise<void> {
  if (tab?.id === undefined) return;
  await chrome.scripting.executeScript({ target: { tabId: tab.id }, files: ["scan.js"] });
  window.close();
}

toggle.addEventListener(
  "change",
  () => site && (toggle.checked ? enable(site) : disable(site)).catch(complain).then(draw),
);
byId("scan").addEventListener("click", () => scan().catch(complain));
byId("settings").addEventListener("click", () => chrome.runtime.openOptionsPage());
keepDrawn(() => draw().catch(complain));
await drawRecent().catch(complain);
