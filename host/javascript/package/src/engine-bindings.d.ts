// The exports of modules/engine.rs and modules/plugins.rs. `cargo xtask dist` generates the code.

export interface Evaluation {
  readonly id: string;
  /** Takes the answer to the last need, and gives the next. Both are JSON, with their bytes beside them. */
  step(answer: string | undefined, body: Uint8Array): string;
  takeBody(): Uint8Array<ArrayBuffer>;
  free(): void;
}

export interface Runtime {
  readonly requestBytes: number;
  evaluate(task: string, body: Uint8Array): Evaluation;
}

export interface Exports {
  /** Instantiates the module. */
  (source: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  /** Gives nothing if this module lacks the plugins, or the reader of files, that are needed. It throws text. */
  start(setup: string, source: Uint8Array, seed: Uint8Array): Runtime | undefined;
  errorBody(status: number, code: string, message: string): string;
}

/** Each call gives the bindings for one more instance. `registry` frees the objects that were abandoned. */
export default function bindings(registry: (new (free: (held: unknown) => void) => object) | undefined): Exports;
