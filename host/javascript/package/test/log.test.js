import assert from "node:assert/strict";
import { appendFileSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { createStack, openLog, UnrecordedError } from "safety-stack";

import { binary, folder, script } from "./support.js";

async function verify(home, { key, records, checkpoint }, edit = (text) => text) {
  const files = { key, checkpoint, export: edit(await records.text()) };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  return binary(home, "audit", "verify", "--key", "key", "--export", "export", "--checkpoint", "checkpoint");
}

test("by default, records go to a private file in the data directory", async (t) => {
  const home = folder(t);
  const source = `
    import { createStack } from "safety-stack";
    const stack = await createStack({ offline: true });
    console.log((await stack.check("Mail ana@example.com")).id);`;
  const ids = [1, 2].map(() => script(source, { env: { SAFETY_STACK_DATA_DIR: home } }));
  const text = readFileSync(join(home, "javascript/records.jsonl"), "utf8");
  const [first, second] = text.trim().split("\n").map(JSON.parse);
  assert.deepEqual([[first.id, second.id], first.content], [ids, second.content]);
  assert.doesNotMatch(text, /ana@/);
  for (const name of ["records.jsonl", "secret.key"]) {
    assert.equal(statSync(join(home, "javascript", name)).mode & 0o077, 0);
  }
});

test("the binary verifies an export, and not one that was edited", async (t) => {
  const home = folder(t);
  const [one, other] = await Promise.all([openLog(home), openLog(home)]);
  await verify(home, await one.export());
  const stacks = await Promise.all([one, other].map((audit) => createStack({ offline: true, audit })));
  await Promise.all(Array.from({ length: 2000 }, (_, number) => stacks[number % 2].check(`Note ${number}`)));
  await one.append(JSON.stringify({ id: "own", timestamp: 1, type: "note", text: "é\u2028" }));

  const exported = await other.export();
  assert.equal(exported.key, (await one.export()).key);
  assert.equal(exported.checkpoint.split("\n")[1], "2001");
  await verify(home, exported);
  await assert.rejects(verify(home, exported, (text) => text.replace('"allow"', '"block"')), { status: 1 });

  const newestFirst = (await exported.records.text()).trim().split("\n").map(JSON.parse).toReversed();
  for (const count of [0, 1, 500, 5000]) assert.deepEqual(await one.recent(count), newestFirst.slice(0, count));
});

test("half a line from a crash does not spoil the next record", async (t) => {
  const home = folder(t);
  const log = await openLog(home);
  appendFileSync(join(home, "records.jsonl"), '{"id":"torn');
  await log.append('{"id":"whole"}');
  assert.equal(await (await log.export()).records.text(), '{"id":"whole"}\n');
  for (const record of ['{"a":\n1}', "{", "7", {}]) await assert.rejects(log.append(record), TypeError);
});

test("a log that has lost a file refuses to go on", async (t) => {
  const home = folder(t);
  const stack = await createStack({ offline: true, audit: await openLog(home) });
  await stack.check("Hello");
  rmSync(join(home, "secret.key"));
  await assert.rejects(openLog(home), { name: "SetupError", message: /secret\.key/ });
  rmSync(join(home, "records.jsonl"));
  await assert.rejects(stack.check("Hello"), UnrecordedError);
});
