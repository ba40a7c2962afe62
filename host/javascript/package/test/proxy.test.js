// The suite in tests/hosts/tests/proxying runs on Node too. This has only what a socket cannot show.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { listen, recording, script } from "./support.js";

const EVENT = `data: ${JSON.stringify({ choices: [{ delta: { content: "The ferry is on time. ".repeat(40) } }] })}\n\n`;

function chat(init = {}) {
  const body = JSON.stringify({ stream: true, messages: [{ role: "user", content: "Hello" }] });
  return new Request("http://localhost/v1/chat/completions", { method: "POST", body, duplex: "half", ...init });
}

for (const how of ["cancels the body", "aborts the request, and reads nothing"]) {
  test(`when a client ${how}, the upstream is dropped and \`waitUntil\` covers the record`, async (t) => {
    let dropped, over;
    const upstream = await listen(t, (_, response) => {
      dropped = once(response, "close");
      response.writeHead(200, { "content-type": "text/event-stream" }).write(EVENT);
    });
    const [[stack, records], client] = [await recording({ upstream }), new AbortController()];
    const response = await stack.proxy(chat({ signal: client.signal }), { waitUntil: (work) => (over = work) });
    if (how === "cancels the body") await response.body.cancel();
    else client.abort();
    await Promise.all([dropped, over]);
    assert.deepEqual(records.map(({ exchange }) => exchange.stage), ["request", "answer"]);
  });
}

test("a silent upstream, a missing one and a broken body each get an error", async (t) => {
  const upstream = await listen(t, () => {});
  const [silent] = await recording({ upstream, settings: { proxy: { timeout_ms: 50 } } });
  const [absent] = await recording();
  const body = new ReadableStream({ pull: (source) => source.error(new Error("lost")) });
  const cases = [
    [silent, chat(), 502, /sent nothing for 50 ms/],
    [absent, chat(), 502, /none is set/],
    [absent, chat({ body }), 400, /could not be read/],
  ];
  for (const [stack, request, status, message] of cases) {
    const response = await stack.proxy(request);
    assert.equal(response.status, status);
    assert.match((await response.json()).error.message, message);
  }
});

test("a response that can have no body is passed on", async (t) => {
  const upstream = await listen(t, (_, response) => response.writeHead(204).end());
  const [stack] = await recording({ upstream, settings: { proxy: { pass_routes: ["DELETE /v1/files/*"] } } });
  assert.equal((await stack.proxy(new Request("http://localhost/v1/files/1", { method: "DELETE" }))).status, 204);
});

test("a trap refuses an exchange, ends an open stream, and records both", () => {
  const source = `
    import { createStack } from "safety-stack";
    const codes = [];
    const audit = async (record) => void codes.push(JSON.parse(record).reason_codes.join());
    const stack = await createStack({ offline: true, audit });
    const stream = stack.stream();
    const body = JSON.stringify({ messages: [], list: Array(4_000_000).fill(0) });
    const { status } = await stack.proxy(new Request("http://localhost/v1/messages", { method: "POST", body }));
    const error = await new Response("Hello").body.pipeThrough(stream).getReader().read().catch((it) => it);
    console.log(status, error.name, codes.join(), (await stack.check("Hello")).decision);`;
  const printed = script(source, { flags: ["--wasm-max-mem-pages=512"] });
  assert.equal(printed, "503 StoppedError engine_failure,engine_failure allow");
});
