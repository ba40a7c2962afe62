// The exports of modules/signer.rs. `cargo xtask dist` generates the code.

export interface Exports {
  initSync(source: { module: WebAssembly.Module }): unknown;
  Tree: new (secret: Uint8Array) => {
    push(record: string): void;
    checkpoint(): string;
    publicKey(): string;
  };
}

/** Each call gives the bindings for one more instance. */
export default function bindings(): Exports;
