// The suite in tests/hosts/tests/proxying runs on Node too. This has only what a socket cannot show.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { listen, recording } from "./support.js";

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
  const [[silent], [absent]] = [await recording({ upstream, settings: { proxy: { timeout_ms: 50 } } }), await recording()];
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
