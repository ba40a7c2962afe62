// Keeps the guard on exactly the sites that are on.

import { isSetUp, readSettings } from "../settings.js";
import { enabledSites, missingSites } from "../sites.js";

const GUARD = "guard.js";

let lastTurn: Promise<unknown> = Promise.resolve();

/** Tabs that are open on the `added` sites get the guard at once. */
export function followPermissions(added: string[] = []): Promise<unknown> {
  const turn = lastTurn.then(register).then(() => Promise.all([guardOpenTabs(added), showBadge()]));
  lastTurn = turn.catch(console.error);
  return lastTurn;
}

async function register(): Promise<void> {
  const [matches, [registered]] = await Promise.all([enabledSites(), chrome.scripting.getRegisteredContentScripts()]);
  if (String(matches.toSorted()) === String(registered?.matches?.toSorted() ?? [])) return;
  if (matches.length === 0) return chrome.scripting.unregisterContentScripts();
  // At the document's start, its listeners come before any of the page's.
  const script = { id: "guard", js: [GUARD], matches, allFrames: true, matchOriginAsFallback: true };
  const scripts = [{ ...script, runAt: "document_start" as const }];
  await (registered
    ? chrome.scripting.updateContentScripts(scripts)
    : chrome.scripting.registerContentScripts(scripts));
}

async function guardOpenTabs(sites: string[]): Promise<void> {
  const tabs = sites.length > 0 ? await chrome.tabs.query({ url: sites }) : [];
  const ids = tabs.flatMap(({ id }) => id ?? []);
  // It fails in a tab that is closed, discarded or showing an error. Such a tab gets the guard when it loads.
  await Promise.allSettled(
    ids.map((tabId) => chrome.scripting.executeScript({ target: { tabId, allFrames: true }, files: [GUARD] })),
  );
}

/** Marks the icon while something is left for the person to do. */
export async function showBadge(): Promise<void> {
  const lacksSites = await missingSites().then(
    ({ length }) => length > 0,
    () => true,
  );
  await chrome.action.setBadgeBackgroundColor({ color: "#b45309" });
  await chrome.action.setBadgeText({ text: lacksSites || !isSetUp(await readSettings()) ? "!" : "" });
}
