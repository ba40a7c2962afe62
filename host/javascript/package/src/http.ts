import type { Bytes } from "./encoding.js";
import type { Answer, HttpNeed } from "./needs.js";
import type { Fetch } from "./options.js";
import { sleep, TIMED_OUT, within } from "./timing.js";

/** Sends no cookies, and takes a redirect for the answer. */
export async function send(fetch: Fetch, url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, redirect: "manual", credentials: "omit" });
  // A browser hides a redirect's status.
  if (response.type !== "opaqueredirect" && !response.redirected) return response;
  response.body?.cancel().catch(() => {});
  return new Response(null, { status: 302 });
}

/** An error's own message may quote a URL or a header, so only its code is told. */
export function causeOf(error: unknown): string {
  const { code, cause } = Object(error) as { code?: unknown; cause?: { code?: unknown } };
  const known = [cause?.code, code].find((text) => typeof text === "string" && /^[A-Z][A-Z\d_]+$/.test(text));
  return known ? `the connection failed with ${known}` : "the connection failed";
}

/** The whole body, or nothing if it is over the limit. */
export async function readBody(body: ReadableStream<Uint8Array> | null, limit: number): Promise<Bytes | undefined> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  const reader = body?.getReader();
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
    length += read.value.length;
    if (length > limit) {
      reader?.releaseLock();
      return undefined;
    }
    chunks.push(read.value);
  }
  const whole = new Uint8Array(length);
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}

/** One call to a model or to the server. */
export async function post(fetch: Fetch, need: HttpNeed, body: Bytes): Promise<Answer> {
  const { url, headers, delay_ms: delay, timeout_ms: timeout, max_response_bytes: limit } = need;
  const call = new AbortController();
  async function exchange(): Promise<Answer> {
    if (delay > 0) await sleep(delay);
    const response = await send(fetch, url, { method: "POST", headers, body, signal: call.signal });
    const whole = await readBody(response.body, limit);
    if (!whole) return [{ failed: `its response is over ${limit} bytes` }];
    return [{ response: { status: response.status, retry_after: response.headers.get("retry-after") } }, whole];
  }
  const outcome = await within(timeout, exchange()).catch((error): Answer => [{ failed: causeOf(error) }]);
  const answer: Answer = outcome === TIMED_OUT ? ["timed_out"] : outcome;
  if (!answer[1]) call.abort();
  return answer;
}
