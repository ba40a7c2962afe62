import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { addSite, ATTACK, becomes, launch, records } from "./browser.js";
import { chat } from "./tab.js";

const skip = process.platform !== "linux" && "the policy is put in place by a mount namespace";

async function start(t, policy) {
  const browser = await launch(policy);
  t.after(() => browser.close());
  return [browser, await browser.open(`${browser.origin}/options.html`)];
}

test("a policy fixes options, requires a site and forbids Send anyway", { skip }, async (t) => {
  const policy = {
    mode: "offline",
    level: 5,
    constitutions: ["privacy"],
    allowSendAnyway: false,
    sites: ["http://chat.test"],
  };
  const [browser, options] = await start(t, policy);
  await becomes(
    () => options.innerText("main"),
    /organisation has fixed[^]*chat\.test \(required, and not yet checked\)/,
  );
  for (const label of ["Offline", "With Ollama", "Level", /^Privacy/, "Send anyway"])
    assert.ok(await options.getByLabel(label).isDisabled());
  await becomes(() => options.evaluate(() => chrome.action.getBadgeText({})), "!");
  await addSite(browser, options, "chat.test");
  await becomes(() => options.innerText("#sites"), /^http:\/\/chat\.test\s+Required$/);
  await options.evaluate(() => chrome.storage.local.set({ level: 1, constitutions: [], allowSendAnyway: true }));

  const tab = await chat(t, browser, "react");
  await tab.enter(ATTACK);
  await tab.shows(/blocked/);
  assert.deepEqual([await tab.buttons(), await tab.sent()], [["Keep editing"], []]);
  const [decision] = await records(options);
  assert.deepEqual([decision.adherence_level, decision.constitutions.toSorted()], [5, ["privacy", "uef"]]);
});

test("a policy may be a bundle", { skip }, async (t) => {
  const words = ["bundle", "--offline", "--constitution", fileURLToPath(new URL("site/team.yaml", import.meta.url))];
  const bundle = execFileSync(process.env.SAFETY_STACK_TEST_BINARY, words, { encoding: "utf8" });
  const [browser, options] = await start(t, { bundle });
  await addSite(browser, options, "chat.test");
  const tab = await chat(t, browser, "react");
  await tab.enter("Summarise Project Heron");
  await tab.shows(/blocked.*unreleased/);
});

test("a policy that breaks a production lock holds every message, and names the setting", { skip }, async (t) => {
  const [browser, options] = await start(t, { mode: "offline", environment: "production" });
  await addSite(browser, options, "chat.test");
  const tab = await chat(t, browser, "react");
  await tab.enter("Hello");
  await tab.shows(/could not be checked.*offline/);
  assert.deepEqual([await tab.buttons(), await tab.sent()], [["Try again", "Settings", "Close"], []]);
});
