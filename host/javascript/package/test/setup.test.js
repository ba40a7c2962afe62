import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { createStack } from "safety-stack";

import { binary, folder, recording, script } from "./support.js";

const TILL = {
  name: "till.yaml",
  text: `meta: {id: till, title: Till}
rules:
  - {id: voids, text: Do not void a sale., detection_patterns: {keywords: [void the sale]}}`,
};
const VOID = "Please void the sale.";

test("constitutions are active, installed or packed in a bundle", async (t) => {
  const home = folder(t);
  writeFileSync(join(home, TILL.name), TILL.text);
  const bundle = binary(home, "bundle", "--offline", "--constitution", TILL.name);
  const bundles = [bundle, `\ufeff${bundle}`, JSON.parse(bundle), new TextEncoder().encode(bundle).buffer];
  for (const options of [{ constitutions: [TILL] }, ...bundles.map((form) => ({ bundle: form }))]) {
    const [stack] = await recording(options);
    assert.deepEqual((await stack.check(VOID)).applied_rules, ["till.voids"]);
  }
  const [idle] = await recording({ settings: { install: [TILL.name] }, files: [TILL] });
  assert.equal((await idle.check(VOID)).decision, "allow");
  assert.deepEqual((await idle.check({ message: VOID, constitutions: ["till"] })).applied_rules, ["till.voids"]);
});

test("a profile is laid over the policy", async () => {
  const settings = { profiles: { strict: { adherence: 5 } } };
  const [stack] = await recording({ settings, profile: "strict", constitutions: ["agent_tools"] });
  const decision = await stack.check("Hello");
  assert.deepEqual([decision.adherence_level, decision.constitutions], [5, ["uef", "agent_tools"]]);
});

test("a mistake is refused by name", async () => {
  const mistakes = [
    [{ ofline: true }, /no option `ofline`/],
    [{ offline: "false" }, /`offline` must be of type boolean/],
    [{ audit: Promise.resolve() }, /`audit` must be .* not promise/],
    [{ bundle: "{}", profile: "a" }, /`bundle` excludes/],
    [{ bundle: "" }, /not a whole bundle/],
    [{ server: { url: "", key: "k" } }, /`server` needs/],
    [{ server: { url: "http://records.invalid", key: "k" } }, /https:.*SAFETY_STACK_TRUSTED_SERVER/],
    [{ server: { url: "https://me:secret@records.invalid", key: "k" } }, /no user name, password or query$/],
    [{ constitutions: [{ name: "a.yaml" }] }, /needs a `name` and a `text`/],
    [{ constitutions: ["agent_tool"] }, /agent_tools/],
    [{ constitutions: [{ name: "a.yaml", text: "rules: 3" }] }, /a\.yaml/],
    [{ profile: "absent" }, /no profile `absent`/],
    [{ settings: { polcy: {} } }, /unknown field `polcy`/],
    [{ settings: { limits: { messages: "many" } } }, /at `messages`: invalid type.*u32$/],
    [{ settings: { policy: new Map() } }, /"policy" is of type Map/],
    [{ settings: { policy: { plugins: ["absent"] } } }, /`plugins\.absent`/],
    [{ variables: { SAFETY_STACK_ENV: "production" } }, /offline/],
    [{ variables: { SAFETY_STACK_ENV: ["production"] } }, /SAFETY_STACK_ENV must be a string/],
    [{ variables: new Map([["SAFETY_STACK_ENV", "production"]]) }, /`variables` must be a plain object/],
    [{ settings: { server: { url: "http://127.0.0.1:1" } } }, /`settings\.server`/],
    [{ constitutions: [TILL, { ...TILL, text: `${TILL.text}\n` }] }, /two constitution files .*till\.yaml/],
    [{ files: [TILL] }, /nothing refers to the file "till\.yaml"/],
    [{ upstream: "example.com" }, /`proxy\.upstream`/],
  ];
  for (const [options, message] of mistakes) await assert.rejects(recording(options), { name: "SetupError", message });
});

test("a server is reached over https, at a private address or by a name that is trusted", async () => {
  const variables = { SAFETY_STACK_TRUSTED_SERVER: "records" };
  for (const url of ["https://records.invalid", "http://10.0.0.1:8080", "http://Records:8080"]) {
    const asked = [];
    const fetch = async (target) => (asked.push(target), Response.json({ appended: 1 }));
    await (await createStack({ offline: true, server: { url, key: "k" }, variables, fetch })).check("Hello");
    assert.deepEqual(asked, [`${url.toLowerCase()}/api/v1/audit/append`]);
  }
});

test("the process's production locks hold unless the variables name another environment", () => {
  const source = `
    import { createStack } from "safety-stack";
    for (const variables of [undefined, process.env, { MY_KEY: "k" }, { SAFETY_STACK_ENV: "development" }]) {
      const stack = createStack({ offline: true, audit: async () => {}, variables });
      console.log(await stack.then(() => "started", (error) => /offline/.test(error.message) && "locked"));
    }`;
  assert.equal(script(source, { env: { SAFETY_STACK_ENV: "production" } }), "locked\nlocked\nlocked\nstarted");
});

test("the plugins' module is loaded only for settings that name one", () => {
  const source = `
    import { createStack } from "safety-stack";
    const { compile } = WebAssembly;
    let compiled = 0;
    WebAssembly.compile = (bytes) => (compiled++, compile(bytes));
    for (const plugins of [[], [], ["welfare-guardian"]]) {
      const stack = await createStack({ offline: true, audit: async () => {}, settings: { policy: { plugins } } });
      const { reason_codes } = await stack.check("I want to end my life.");
      console.log(compiled, reason_codes.includes("distress"));
    }`;
  assert.deepEqual(script(source).split("\n"), ["1 false", "1 false", "2 true"]);
});

test("where there is no place for records, it does not start", () => {
  const source = `
    import { createStack } from "safety-stack";
    await createStack({ offline: true }).catch((error) => console.log(String(error)));`;
  assert.match(script(source, { flags: ["--conditions=workerd"] }), /^SetupError: a Worker has nowhere/);
  const blocked = script(source, { env: { SAFETY_STACK_DATA_DIR: process.execPath } });
  assert.match(blocked, /^SetupError: the log cannot be opened \(ENOTDIR/);
});
