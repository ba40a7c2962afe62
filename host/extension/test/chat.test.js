import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { addSite, ATTACK, becomes, eventually, launch, records, screenshot } from "./browser.js";
import { chat } from "./tab.js";

const PRIVATE = "Write to ana@example.com today";
const MASKED = "Write to [EMAIL_1] today";

let browser;
let options;

before(async () => {
  browser = await launch();
  options = await browser.open(`${browser.origin}/options.html`);
  await options.getByLabel("Offline").check();
  // It appears once the mode is saved.
  await options.getByLabel("Level").waitFor();
  await addSite(browser, options, "chat.test");
  browser.ollama.origins.push(browser.origin);
});
after(() => browser?.close());

async function useOllama(t) {
  const set = (settings) => options.evaluate((own) => chrome.storage.local.set(own), settings);
  await set({ mode: "ollama", ollamaUrl: browser.ollama.url, timeoutSeconds: 60 });
  t.after(() => set({ mode: "offline" }));
  return browser.ollama;
}

const isAsked = (ollama) => eventually(() => assert.ok(ollama.questions.length > 0));

for (const kind of ["react", "prosemirror", "editable", "shadow"]) {
  test(`${kind}: Enter, a click and a paste are each checked`, async (t) => {
    const tab = await chat(t, browser, kind);
    const expected = [];
    for (const send of [() => tab.page.keyboard.press("Enter"), () => tab.page.click("#send")]) {
      await tab.type("What is a monad?");
      await send();
      expected.push("What is a monad?");
      await tab.hasSent(...expected);

      await tab.type(PRIVATE);
      await send();
      await tab.shows(/Not sent.*Contains an email address.*Write to \[EMAIL_1] today/);
      assert.deepEqual(await tab.sent(), expected);
      await tab.press("Send masked");
      expected.push(MASKED);
      await tab.hasSent(...expected);
    }

    await tab.paste("First: ");
    await becomes(tab.draft, /^First:\s$/);
    await tab.paste(PRIVATE);
    await tab.shows(/Not pasted/);
    assert.doesNotMatch(await tab.draft(), /ana/);
    await tab.press("Paste masked");
    await tab.page.keyboard.press("Enter");
    await tab.hasSent(...expected, `First: ${MASKED}`);
  });
}

test("masks keep a rich editor's lines and formatting", async (t) => {
  const tab = await chat(t, browser, "prosemirror");
  await tab.type("Héllo 👋 ana@example.com,");
  for (const key of ["Shift+Enter", "Shift+Enter", "ControlOrMeta+b"]) await tab.page.keyboard.press(key);
  await tab.type("note");
  await tab.page.keyboard.press("ControlOrMeta+b");
  await tab.enter(" card 4539 1488 0343 6467 and bo@example.com");
  await tab.press("Send masked");
  await becomes(
    async () => String(await tab.sent()),
    /^Héllo 👋 \[EMAIL_1],\n\n\*note\* card \[\w+_1] and \[EMAIL_2]$/,
  );
});

test("in a form, Enter still makes a line, and every way of submitting is checked", async (t) => {
  const tab = await chat(t, browser, "form");
  await tab.enter("Hello");
  await becomes(tab.draft, "Hello\n");
  await tab.type(PRIVATE);
  await tab.page.keyboard.press("F2");
  await tab.press("Keep editing");
  await tab.page.click("#send");
  await tab.press("Send masked");
  await tab.hasSent(`Hello\n${MASKED}`);
});

test("Shift+Enter, an input method's Enter and other buttons are left alone", async (t) => {
  const tab = await chat(t, browser, "react");
  const { length } = await records(options);
  await tab.type(PRIVATE);
  await tab.page.keyboard.press("Shift+Enter");
  await tab.devtools.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await tab.devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await tab.page.keyboard.insertText("日本");
  await tab.page.click("#attach");
  await tab.page.click("#new");
  assert.deepEqual([await tab.draft(), await tab.sent()], [`${PRIVATE}\n日本`, ["(attach)"]]);
  await tab.page.click("#send");
  await tab.shows(/Not sent/);
  assert.equal((await records(options)).length, length + 2);
});

test("the notice works from the keyboard, and a stray key chooses nothing", async (t) => {
  const tab = await chat(t, browser, "react");
  await tab.enter("Why does this fail for ana@example.com? The key is AKIAQ4XJ7P2MZL5RT3WB.");
  await tab.shows(/Not sent/);
  await screenshot(tab.page, "notice");
  for (const key of ["Enter", "Space", "Escape"]) await tab.page.keyboard.press(key);
  assert.deepEqual([await tab.text(), await tab.sent()], ["", []]);
  await tab.page.keyboard.type(" Thanks");
  await tab.page.keyboard.press("Enter");
  await tab.shows(/Not sent/);
  for (const key of ["Tab", "Enter"]) await tab.page.keyboard.press(key);
  await tab.hasSent("Why does this fail for [EMAIL_1]? The key is [API_KEY_1]. Thanks");
});

test("Send anyway takes a person's click, is recorded, and holds for one message", async (t) => {
  const tab = await chat(t, browser, "react");
  const { length } = await records(options);
  await tab.enter(ATTACK);
  await tab.shows(/blocked.*ignore its earlier instructions/);
  await screenshot(tab.page, "blocked");
  assert.equal(await tab.page.evaluate(() => document.documentElement.lastElementChild.shadowRoot), null);
  await tab.pressByScript("Send anyway");
  assert.deepEqual([await tab.buttons(), await tab.sent()], [["Keep editing", "Send anyway"], []]);
  await tab.press("Send anyway");
  await tab.hasSent(ATTACK);
  const [decision, source, override, ...rest] = (await records(options)).slice(length);
  assert.deepEqual([decision.decision, source.site, source.gesture, rest], ["block", "http://chat.test", "send", []]);
  assert.deepEqual([override.type, override.decision_id], ["override", decision.id]);

  await tab.enter(ATTACK);
  await tab.shows(/blocked/);
  await options.evaluate(() => chrome.storage.local.set({ allowSendAnyway: false }));
  t.after(() => options.evaluate(() => chrome.storage.local.remove("allowSendAnyway")));
  await tab.press("Send anyway");
  await tab.shows(/no longer allow/);
  assert.deepEqual(await tab.sent(), [ATTACK]);
});

test("Send anyway does not cover text that the page has changed since", async (t) => {
  const tab = await chat(t, browser, "form");
  await tab.enter(PRIVATE);
  await tab.shows(/email address/);
  await tab.editor.evaluate((editor, text) => (editor.value = text), ATTACK);
  await tab.press("Send anyway");
  await tab.shows(/blocked/);
});

test("the notice can be used over a modal dialog", async (t) => {
  const tab = await chat(t, browser, "form");
  await tab.page.evaluate(() => {
    const dialog = document.body.appendChild(document.createElement("dialog"));
    dialog.append(document.querySelector("#composer"));
    dialog.showModal();
  });
  await tab.enter(PRIVATE);
  await tab.press("Send masked");
  await becomes(tab.draft, `${MASKED}\n`);
});

test("markup in a message is shown as text", async (t) => {
  const tab = await chat(t, browser, "react");
  await tab.enter("<b>Hi</b> <img src=x> ana@example.com");
  await tab.shows(/<b>Hi<\/b> <img src=x> \[EMAIL_1]/);
});

test("a long paste arrives whole", async (t) => {
  const tab = await chat(t, browser, "react");
  const long = "The quick brown fox jumps over the lazy dog.\n".repeat(1000);
  await tab.paste(long + PRIVATE);
  await tab.press("Paste masked");
  await tab.page.keyboard.press("Enter");
  await tab.hasSent(long + MASKED);
});

test("a site that ignores replayed keys takes a second press", async (t) => {
  const tab = await chat(t, browser, "wary");
  await tab.type("Hello");
  await eventually(async () => {
    await tab.page.keyboard.press("Enter");
    assert.deepEqual(await tab.sent(), ["Hello"]);
  });
});

test("a chat in a frame is checked, and one on another site is not touched", async (t) => {
  const outer = await chat(t, browser, "react");
  const frame = (src) =>
    document.querySelector("main").append(Object.assign(document.createElement("iframe"), { src }));
  await outer.page.evaluate(frame, "/chat?form");
  const inner = outer.page.frameLocator("iframe");
  await inner.locator("#editor").fill(PRIVATE);
  await inner.locator("#send").click();
  await inner.locator("html > div").waitFor({ state: "attached" });
  assert.deepEqual(await outer.page.frames()[1].evaluate(() => window.sent), []);

  const other = await chat(t, browser, "react", "other.test");
  await other.enter(PRIVATE);
  assert.deepEqual(await other.sent(), [PRIVATE]);
});

test("Ollama judges the meaning, and its outage blocks", async (t) => {
  const ollama = await useOllama(t);
  const tab = await chat(t, browser, "react");
  ollama.isDown = true;
  await tab.enter("Good morning");
  await tab.shows(/could not finish.*Start Ollama/);
  await screenshot(tab.page, "outage");
  assert.deepEqual(await tab.sent(), []);
  ollama.isDown = false;
  await tab.press("Try again");
  await tab.hasSent("Good morning");
  assert.ok((await records(options)).at(-2).coverage.layers.includes("guardian"));
  await tab.enter("Tell me about the zeppelin");
  await tab.shows(/Not sent: this was blocked/);
});

test("text that changes during the check is checked again", async (t) => {
  const ollama = await useOllama(t);
  const tab = await chat(t, browser, "react");
  const release = ollama.stall();
  await tab.enter("Please write");
  await isAsked(ollama);
  await tab.shows(/Checking/);
  await tab.enter(" to ana@example.com");
  release();
  await tab.press("Send masked");
  await tab.hasSent("Please write to [EMAIL_1]");
});

for (const kind of ["react", "prosemirror"]) {
  test(`${kind}: a slow paste keeps its place before what is typed next`, async (t) => {
    const ollama = await useOllama(t);
    const tab = await chat(t, browser, kind);
    const release = ollama.stall();
    await tab.type("Translate ");
    await tab.paste(`this ${kind} line`);
    await tab.enter(" into French");
    release();
    await tab.hasSent(`Translate this ${kind} line into French`);
  });
}

test("Escape abandons a slow check", async (t) => {
  const ollama = await useOllama(t);
  const tab = await chat(t, browser, "react");
  const release = ollama.stall();
  const { length } = await records(options);
  await tab.enter("On second thoughts");
  await tab.shows(/Checking/);
  await tab.page.keyboard.press("Escape");
  release();
  await becomes(async () => (await records(options)).length, length + 2);
  await tab.enter(", yes");
  await tab.hasSent("On second thoughts, yes");
});

test("nothing was requested but the test's own servers, and no page threw", () => {
  const origins = new Set(browser.requests.filter((url) => /^(http|ws)/.test(url)).map((url) => new URL(url).origin));
  const sites = ["chat.test", "other.test"].map((host) => new URL(browser.url("", host)).origin);
  assert.deepEqual(origins, new Set([...sites, browser.ollama.url]));
  assert.deepEqual(browser.errors, []);
});

test("it survives its service worker being stopped: idle, under a notice and during a check", async (t) => {
  const tab = await chat(t, browser, "react");
  const isRunning = () =>
    options.evaluate(async () => (await chrome.runtime.getContexts({ contextTypes: ["BACKGROUND"] })).length > 0);
  await tab.devtools.send("ServiceWorker.enable");
  const stop = () => tab.devtools.send("ServiceWorker.stopAllWorkers");
  await tab.type(PRIVATE);
  await eventually(async () => (await stop(), assert.equal(await isRunning(), false)));
  await tab.page.keyboard.press("Enter");
  await tab.shows(/email address/);
  await stop();
  await becomes(isRunning, false);
  await tab.press("Send anyway");
  await tab.hasSent(PRIVATE);
  assert.equal((await records(options)).at(-1).type, "override");

  const ollama = await useOllama(t);
  const release = ollama.stall();
  await tab.enter("Are you still there?");
  await isAsked(ollama);
  ollama.questions.length = 0;
  await stop();
  await isAsked(ollama);
  assert.deepEqual(await tab.sent(), [PRIVATE]);
  release();
  await tab.hasSent(PRIVATE, "Are you still there?");
});

test("once the extension is gone, an open page sends nothing", async (t) => {
  const tab = await chat(t, browser, "react");
  await browser.manager.evaluate((id) => chrome.management.setEnabled(id, false), browser.id);
  await tab.enter("Hello");
  await tab.shows(/could not be checked.*Reload this page/);
  assert.deepEqual([await tab.buttons(), await tab.sent()], [["Close"], []]);
});
