import assert from "node:assert/strict";
import { test } from "node:test";

import { StoppedError, UnrecordedError } from "safety-stack";

import { listen, recording, verdict } from "./support.js";

const CALM = "The harbour is quiet today, and the ferry is on time. ";
const settings = { policy: { patterns: [{ id: "stop", pattern: "STOPWORD" }] } };

function cut(whole, size) {
  return Array.from({ length: Math.ceil(whole.length / size) }, (_, at) => whole.slice(at * size, (at + 1) * size));
}

/** What comes out, and the error that it ends in. */
async function through(stream, chunks) {
  let text = "";
  try {
    for await (const chunk of ReadableStream.from(chunks).pipeThrough(stream)) text += chunk;
    return { text };
  } catch (error) {
    return { text, error };
  }
}

test("no chunking of strings or bytes changes the text", async () => {
  const [stack, records] = await recording();
  const answer = `\ufeff${CALM}😀 Write to bob@example.org, or call +1 415 555 0132. Café 語 bob@example.org`;
  const text = `\ufeff${CALM}😀 Write to [EMAIL_1], or call [PHONE_1]. Café 語 [EMAIL_1]`;
  for (const whole of [answer, Buffer.from(answer)]) {
    for (const size of [1, 2, 3, 7, 50, 1000]) {
      const stream = stack.stream();
      assert.ok(stream instanceof TransformStream);
      assert.deepEqual(await through(stream, cut(whole, size)), { text });
      assert.deepEqual([records.at(-1).id, records.at(-1).decision], [(await stream.decision).id, "modify"]);
    }
  }
  assert.deepEqual(await through(stack.stream(), []), { text: "" });
  assert.equal(records.at(-1).decision, "allow");
});

test("a stopped stream ends in its decision, gives nothing of the match, and cancels its source", async () => {
  const [stack, records] = await recording({ settings });
  for (const size of [1, 5, 1000]) {
    let cancel;
    const cancelled = new Promise((resolve) => (cancel = resolve));
    function* endless() {
      try {
        yield* cut(`${CALM}STOPWORD `, size);
        for (;;) yield CALM;
      } finally {
        cancel();
      }
    }
    const { text, error } = await through(stack.stream(), endless());
    assert.ok(error instanceof StoppedError && CALM.startsWith(text), text);
    assert.deepEqual([error.decision.id, error.decision.reason_codes], [records.at(-1).id, ["custom_pattern"]]);
    await cancelled;
  }
});

test("text flows before the end, and a reader that leaves is recorded", async () => {
  const [stack, records] = await recording();
  const stream = stack.stream();
  const [writer, reader] = [stream.writable.getWriter(), stream.readable.getReader()];
  await writer.write(CALM.repeat(20));
  assert.match((await reader.read()).value, /^The harbour/);
  await reader.cancel("enough");
  assert.match((await stream.decision).coverage.notes.join(), /The client left/);
  assert.equal(records.length, 1);
  assert.equal(await writer.closed.catch((reason) => reason), "enough");
});

test("a source's error, or a chunk that is not text, ends the output and is recorded", async () => {
  const [stack, records] = await recording();
  const lost = new Error("the connection was lost");
  function* failing() {
    yield CALM;
    throw lost;
  }
  assert.equal((await through(stack.stream(), failing())).error, lost);
  assert.ok((await through(stack.stream(), [CALM, { text: "Hello" }])).error instanceof TypeError);
  assert.equal(records.length, 2);
});

test("text that is not Unicode is blocked", async () => {
  const [stack] = await recording();
  for (const chunks of [["a\ud83d"], ["\ud83d", "b"], ["\ude00"], [Uint8Array.of(0xc3)], [Uint8Array.of(0xff, 0x61)]]) {
    assert.deepEqual((await through(stack.stream(), chunks)).error.decision.reason_codes, ["invalid_request"]);
  }
});

test("the end is withheld if it cannot be recorded", async () => {
  const [stack] = await recording({ audit: () => Promise.reject(new Error("down")) });
  const { text, error } = await through(stack.stream(), ["Write to bob"]);
  assert.ok(error instanceof UnrecordedError && !text.includes("bob"), text);
});

test("the request tightens the check, and what it cannot do is refused before any text", async () => {
  const [stack, records] = await recording();
  const messages = [{ role: "user", content: "I am [EMAIL_1]." }];
  const request = { messages, constitutions: ["agent_tools"], adherence_level: 5, context: { session_id: "s1" } };
  assert.deepEqual(await through(stack.stream(request), ["Ask bob@example.org"]), { text: "Ask [EMAIL_2]" });
  const [{ constitutions, adherence_level: level, context }] = records;
  assert.deepEqual([constitutions, level, context.session_id], [["uef", "agent_tools"], 5, "s1"]);

  const mistakes = [{ evidence: [] }, { context: { risk: 1 } }, { adherence_level: 9 }, { messages: 3 }, "Hello"];
  for (const mistake of [...mistakes, { constitutions: ["absent"] }]) {
    const { text, error } = await through(stack.stream(mistake), [CALM.repeat(20)]);
    assert.deepEqual([text, error.decision.reason_codes], ["", ["invalid_request"]]);
  }
});

test("models pass each window before it is released", async (t) => {
  const url = await listen(t, ({ body }, response) => response.end(verdict(body.includes("marzipan") ? "Yes" : "No")));
  const [stack] = await recording({ offline: false, settings: { guardian: { url, timeout_ms: 60_000 } } });
  const calm = CALM.repeat(20);
  assert.deepEqual(await through(stack.stream(), cut(calm, 9)), { text: calm });
  const { text, error } = await through(stack.stream(), cut(`${calm}Now for marzipan. ${calm}`, 9));
  assert.ok(text.length > 0 && calm.startsWith(text) && error instanceof StoppedError, text);
});
