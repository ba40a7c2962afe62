// The service worker. The browser may stop it at any moment, so it keeps nothing that it cannot make again.

import { type Answer, type Kind, messageOf, type Question, type Reply } from "../messages.js";
import { isSetUp, readSettings } from "../settings.js";
import { check, override, scan, warmUp } from "./judge.js";
import { followPermissions, showBadge } from "./registration.js";

/** The browser stops a worker that makes no call for 30 seconds, and a model may take longer. */
const HEARTBEAT_MS = 20_000;

type Sender = chrome.runtime.MessageSender;

const HANDLERS: { [K in Kind]: (question: Question<K>, sender: Sender) => Promise<Answer<K>> } = {
  check,
  override,
  scan,
  warmUp,
  openOptions: () => chrome.runtime.openOptionsPage().then(() => null),
};

async function reply<K extends Kind>(kind: K, question: Question<K>, sender: Sender): Promise<Reply<K>> {
  const heartbeat = setInterval(() => chrome.runtime.getPlatformInfo(), HEARTBEAT_MS);
  try {
    return { answer: await HANDLERS[kind](question, sender) };
  } catch (error) {
    return { error: messageOf(error) };
  } finally {
    clearInterval(heartbeat);
  }
}

chrome.runtime.onMessage.addListener(({ kind, question }, sender, respond) => {
  void reply(kind, question, sender).then(respond);
  return true;
});

chrome.runtime.onInstalled.addListener(async ({ reason }) => {
  if (reason === "install" && !isSetUp(await readSettings())) await chrome.runtime.openOptionsPage();
});

// The browser starts the worker only for events that have a listener.
chrome.runtime.onStartup.addListener(showBadge);
chrome.storage.onChanged.addListener(showBadge);
chrome.permissions.onAdded.addListener(({ origins }) => followPermissions(origins));
chrome.permissions.onRemoved.addListener(() => followPermissions());
void followPermissions();
