import type { AuditLog } from "./audit-log.js";
import type { CheckRequest, Decision, StreamRequest } from "./decision.js";
import { asBytes, encode, NO_BYTES, toJson } from "./encoding.js";
import type { Engine } from "./engine.js";
import type { Options } from "./options.js";
import type { Platform } from "./platform.js";
import { type Lifetime, proxy } from "./proxy.js";
import { start } from "./setup.js";
import { GuardedStream } from "./text-stream.js";

/** One user message, a request, or a request as the bytes of its JSON. */
type Input = string | CheckRequest | Uint8Array;

/** One engine under one set of settings. Any number of calls may be pending on it. */
export class Stack {
  readonly #engine: Engine;
  /** The log on this device, unless the records go elsewhere. */
  readonly log: AuditLog | undefined;

  private constructor(engine: Engine, log: AuditLog | undefined) {
    this.#engine = engine;
    this.log = log;
  }

  static async create(options: Options, platform: Platform): Promise<Stack> {
    return new Stack(...(await start(options, platform)));
  }

  /**
   * Judges with the whole stack, and resolves once the decision is recorded. If it rejects, with an `UnrecordedError`
   * or with a `TypeError` for a value that is not JSON, the request must not proceed.
   */
  check(input: Input): Promise<Decision> {
    return this.#judge(input, false);
  }

  /** Judges with the deterministic filter alone. No model is called, and nothing is recorded. */
  scan(input: Input): Promise<Decision> {
    return this.#judge(input, true);
  }

  /** Guards one answer of a model: text in, checked and masked text out. A stop ends it in a `StoppedError`. */
  stream(request: StreamRequest = {}, lifetime?: Lifetime): GuardedStream {
    const stream = new GuardedStream(this.#engine, encode(toJson("the request", request)));
    lifetime?.waitUntil(stream.decision.catch(() => {}));
    return stream;
  }

  /** Answers a client of a chat API, guarding both directions. In a Worker, pass the request's context too. */
  proxy(request: Request, lifetime?: Lifetime): Promise<Response> {
    return proxy(this.#engine, request, lifetime);
  }

  async #judge(input: Input, isScan: boolean): Promise<Decision> {
    // Encoding would change a lone surrogate. As JSON it reaches the engine, which refuses it.
    const isText = typeof input === "string" && input.isWellFormed();
    const request = typeof input === "string" ? { message: input } : input;
    const body = isText ? encode(input) : (asBytes(request) ?? encode(toJson("the request", request)));
    const fits = body.length <= this.#engine.requestBytes;
    const form = fits ? (isText ? "text" : "request") : "too_large";
    return JSON.parse(await this.#engine.run({ judge: { is_scan: isScan, form } }, fits ? body : NO_BYTES));
  }
}
