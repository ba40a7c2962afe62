import { type Decision, stops } from "./decision.js";
import { asBytes, type Bytes, decode, encode } from "./encoding.js";
import type { Engine } from "./engine.js";
import { StoppedError } from "./errors.js";
import type { Answer, RelayNeed } from "./needs.js";
import { Outlet } from "./outlet.js";

/** Stands for a lone surrogate, which UTF-8 cannot hold, so that the engine refuses the text. */
const NOT_UTF8 = Uint8Array.of(0xff);
const OPEN_PAIR = /[\ud800-\udbff]$/;

/** Takes one answer of a model, as strings or as UTF-8, and gives what has been checked of it, masked. */
export class GuardedStream extends TransformStream<string | Uint8Array, string> {
  /** The recorded decision on the whole text, or on as much as had come. It settles only if the output is read. */
  readonly decision: Promise<Decision>;

  constructor(engine: Engine, request: Uint8Array) {
    super();
    // A transformer is not told everywhere that its reader has left. So the engine stands between two plain streams.
    const input = new TransformStream<unknown, unknown>();
    this.decision = guard(engine, request, input.readable.getReader(), this.writable);
    Object.defineProperty(this, "writable", { value: input.writable });
    // The output ends in the same error, so nobody has to await this.
    this.decision.catch(() => {});
  }
}

async function guard(
  engine: Engine,
  request: Uint8Array,
  input: ReadableStreamDefaultReader<unknown>,
  output: WritableStream<string>,
): Promise<Decision> {
  let [hasReaderLeft, openPair] = [false, ""];
  let rest: string | undefined;
  let broken: unknown;
  const outlet = new Outlet(output, (reason) => {
    hasReaderLeft = true;
    fail(reason);
  });

  function fail(reason: unknown): void {
    outlet.fail(reason);
    input.cancel(reason).catch(() => {});
  }

  async function read(): Promise<Answer> {
    const { done, value } = await input.read();
    if (typeof value === "string") {
      const text = openPair + value;
      openPair = OPEN_PAIR.test(text.slice(-1)) ? text.slice(-1) : "";
      const whole = text.slice(0, text.length - openPair.length);
      return ["data", whole.isWellFormed() ? encode(whole) : NOT_UTF8];
    }
    const bytes = asBytes(value);
    if (!done && !bytes) throw new TypeError("a chunk must be a string or a Uint8Array");
    return openPair ? ["data", NOT_UTF8] : bytes ? ["data", bytes] : ["end"];
  }

  async function relay(need: RelayNeed, body: Bytes): Promise<Answer> {
    let answer: Answer = ["sent"];
    try {
      if (need.kind !== "deliver") answer = await read();
      else if (need.is_last) rest = decode(body);
      else await outlet.write(decode(body));
    } catch (error) {
      broken = error;
      answer = [{ failed: "its stream ended in an error" }];
    }
    return hasReaderLeft ? ["client_left"] : answer;
  }

  try {
    const decision: Decision = JSON.parse(await engine.run("stream", request, relay));
    if (stops(decision)) fail(new StoppedError(decision));
    else if (rest === undefined) fail(broken ?? new Error("the stream was broken off"));
    else outlet.close(rest);
    return decision;
  } catch (error) {
    fail(error);
    throw error;
  }
}
