// Runs evaluations on one instance of the engine, and replaces it when it traps.

import { answer, type Capabilities } from "./capabilities.js";
import { decode, NO_BYTES, randomBytes } from "./encoding.js";
import bindings, { type Exports, type Runtime } from "./engine-bindings.js";
import { messageOf, SetupError, UnrecordedError } from "./errors.js";
import type { Answer, Answerer, End, Need, RelayNeed, Task } from "./needs.js";
import type { Modules } from "./platform.js";

/** What every instance starts from. src/setup.rs reads it. */
export interface Setup {
  json: string;
  /** The bundle, or else the settings. */
  source: Uint8Array;
}

interface Instance {
  exports: Exports;
  runtime: Runtime;
  /** What it trapped on. Its memory cannot be trusted after that. */
  trap?: string;
}

class Trap extends Error {}

/** Freeing an object of an instance that has trapped may trap again, where an exception would end the process. */
const QuietRegistry =
  globalThis.FinalizationRegistry &&
  class extends FinalizationRegistry<unknown> {
    constructor(free: (held: unknown) => void) {
      super((held) => void Promise.resolve(held).then(free).catch(() => {}));
    }
  };

export class Engine {
  readonly requestBytes: number;
  #instance: Instance;
  #replacing: Promise<Instance> | undefined;

  private constructor(
    first: Instance,
    private readonly replace: () => Promise<Instance | undefined>,
    readonly capabilities: Capabilities,
    private readonly report: (failure: string) => void,
  ) {
    this.#instance = first;
    this.requestBytes = first.runtime.requestBytes;
  }

  static async start(
    modules: Modules,
    setup: Setup,
    capabilities: Capabilities,
    report: (failure: string) => void,
  ): Promise<Engine> {
    for (const name of ["engine", "plugins"] as const) {
      const module = await modules(name);
      const first = await instantiate(module, setup);
      if (first) return new Engine(first, () => instantiate(module, setup), capabilities, report);
    }
    throw new SetupError("plugins and constitution files need plugins.wasm, which was replaced");
  }

  /** Gives the decision as JSON once it is recorded, or nothing for an exchange that judged nothing. */
  async run(task: Task, body: Uint8Array, relay?: Answerer<RelayNeed>): Promise<string> {
    try {
      return await this.#attempt(task, body, relay);
    } catch (error) {
      if (!(error instanceof Trap)) throw error;
      const isScan = typeof task === "object" && "judge" in task && task.judge.is_scan;
      return this.#attempt({ trapped: { is_scan: isScan, cause: error.message } }, NO_BYTES).catch((cause) => {
        if (cause instanceof UnrecordedError) throw cause;
        throw new UnrecordedError(`the engine cannot record its own failure: ${messageOf(cause)}`, { cause });
      });
    }
  }

  /** An error in the shape that chat APIs' clients read. */
  async errorResponse(status: number, code: string, message: string): Promise<Response> {
    const body = (this.#sound() ?? (await this.#replaced())).exports.errorBody(status, code, message);
    return new Response(body, { status, headers: { "content-type": "application/json" } });
  }

  #sound(): Instance | undefined {
    return this.#instance.trap === undefined ? this.#instance : undefined;
  }

  /** All who ask meanwhile share one new instance. */
  #replaced(): Promise<Instance> {
    this.#replacing ??= this.replace()
      .then((next) => (this.#instance = next ?? this.#instance))
      .finally(() => (this.#replacing = undefined));
    return this.#replacing;
  }

  async #attempt(task: Task, input: Uint8Array, relay?: Answerer<RelayNeed>): Promise<string> {
    const instance = this.#sound() ?? (await this.#replaced());
    let withdrawal = "";
    const enter = <T>(call: () => T): T => {
      try {
        if (instance.trap === undefined) return call();
      } catch (error) {
        instance.trap = messageOf(error);
      }
      throw new Trap(`its instance trapped (${instance.trap})${withdrawal}`);
    };

    const evaluation = enter(() => instance.runtime.evaluate(JSON.stringify(task), input));
    // The log may by then have this id, for a decision that was never released.
    withdrawal = `, so evaluation ${enter(() => evaluation.id)} was withdrawn`;
    for (let last: Answer | undefined; ; ) {
      const [reply, bytes] = [last && JSON.stringify(last[0]), last?.[1] ?? NO_BYTES];
      const next: Need | End = JSON.parse(enter(() => evaluation.step(reply, bytes)));
      const body = enter(() => evaluation.takeBody());
      if (next.kind !== "decided" && next.kind !== "rejected") {
        last = await answer(this.capabilities, relay, next, body);
        continue;
      }
      enter(() => evaluation.free());
      for (const failure of next.kind === "decided" ? next.failures : [next.cause]) this.report(failure);
      if (next.kind === "rejected") throw new UnrecordedError(next.cause);
      return decode(body);
    }
  }
}

async function instantiate(module: WebAssembly.Module, { json, source }: Setup): Promise<Instance | undefined> {
  const exports = bindings(QuietRegistry);
  // On a page's main thread, Chromium refuses to instantiate a module over 8 MB synchronously.
  await exports({ module_or_path: module });
  try {
    const runtime = exports.start(json, source, randomBytes(32));
    return runtime && { exports, runtime };
  } catch (error) {
    throw typeof error === "string" ? new SetupError(error) : error;
  }
}
