// Moves a proxied exchange's bytes, as the engine asks.

import { type Bytes, NO_BYTES } from "./encoding.js";
import type { Engine } from "./engine.js";
import { causeOf, readBody, send } from "./http.js";
import type { Answer, DeliverNeed, ForwardNeed, RelayNeed } from "./needs.js";
import type { Fetch } from "./options.js";
import { Outlet } from "./outlet.js";
import { TIMED_OUT, within } from "./timing.js";

/** Keeps a Worker running until an answer's end is recorded, even if its client has left. */
export interface Lifetime {
  waitUntil(work: Promise<unknown>): void;
}

const BODILESS_STATUSES = new Set([204, 205, 304]);

export async function proxy(engine: Engine, request: Request, lifetime?: Lifetime): Promise<Response> {
  const { pathname, search } = new URL(request.url);
  const body = await readBody(request.body, engine.requestBytes).catch(() => null);
  if (body === null) return engine.errorResponse(400, "invalid_request", "The request's body could not be read.");
  const head = { method: request.method.toUpperCase(), target: pathname + search, headers: [...request.headers] };

  return new Promise((respond, fail) => {
    const relay = new Relay(engine.capabilities.fetch, request.signal, respond);
    const over = engine
      .run({ exchange: { ...head, is_whole: body !== undefined } }, body ?? NO_BYTES, relay.answer)
      // The engine has told the client what it could, and `onFailure` the cause.
      .catch(() => {})
      .then(() => relay.end(() => engine.errorResponse(503, "service_unavailable", "The safety check failed.")))
      .catch(fail);
    lifetime?.waitUntil(over);
  });
}

/** One exchange's two connections. */
class Relay {
  readonly #upstream = new AbortController();
  #reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  #timeout = 0;
  #outlet: Outlet<Bytes> | undefined;
  #hasResponded = false;
  #hasClientLeft = false;

  constructor(
    private readonly fetch: Fetch,
    private readonly client: AbortSignal,
    private readonly respond: (response: Response) => void,
  ) {
    client.addEventListener("abort", this.#leave);
    if (client.aborted) this.#leave();
  }

  readonly answer = async (need: RelayNeed, body: Bytes): Promise<Answer> => {
    if (this.#hasClientLeft) return ["client_left"];
    try {
      const answer =
        need.kind === "deliver"
          ? await this.#deliver(need, body)
          : await this.#await(need.kind === "forward" ? this.#forward(need, body) : this.#read());
      return this.#hasClientLeft ? ["client_left"] : answer;
    } catch (error) {
      return [this.#hasClientLeft ? "client_left" : { failed: causeOf(error) }];
    }
  };

  /** Drops the upstream call, and breaks off a response that is not complete. */
  async end(refusal: () => Promise<Response>): Promise<void> {
    this.client.removeEventListener("abort", this.#leave);
    this.#drop();
    if (!this.#hasResponded) this.respond(await refusal());
  }

  readonly #leave = (): void => {
    this.#hasClientLeft = true;
    this.#drop();
  };

  #drop(): void {
    this.#reader?.cancel().catch(() => {});
    this.#upstream.abort();
    this.#outlet?.fail(new Error("the response was broken off"));
  }

  async #await(work: Promise<Answer>): Promise<Answer> {
    const answer = await within(this.#timeout, work);
    return answer === TIMED_OUT ? ["timed_out"] : answer;
  }

  async #forward({ method, url, headers, timeout_ms: timeout }: ForwardNeed, bytes: Bytes): Promise<Answer> {
    this.#timeout = timeout;
    if (url.startsWith("/")) return ["no_upstream"];
    const body = bytes.length > 0 ? bytes : null;
    const response = await send(this.fetch, url, { method, headers, body, signal: this.#upstream.signal });
    this.#reader = response.body?.getReader();
    return [{ head: { status: response.status, headers: [...response.headers] } }];
  }

  async #read(): Promise<Answer> {
    const read = await this.#reader?.read();
    return !read || read.done ? ["end"] : ["data", read.value];
  }

  async #deliver({ head, is_last: isLast }: DeliverNeed, bytes: Bytes): Promise<Answer> {
    if (head) {
      let body: BodyInit | null = BODILESS_STATUSES.has(head.status) ? null : bytes;
      if (body && !isLast) {
        const { readable, writable } = new TransformStream<Bytes, Bytes>();
        [body, this.#outlet] = [readable, new Outlet(writable, this.#leave)];
      }
      this.respond(new Response(body, head));
      this.#hasResponded = true;
    }
    if (isLast) this.#outlet?.close(bytes);
    else await this.#outlet?.write(bytes);
    return ["sent"];
  }
}
