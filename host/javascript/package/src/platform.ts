import type { AuditLog } from "./audit-log.js";

export type ModuleName = "engine" | "plugins" | "signer";

export type Modules = (name: ModuleName) => Promise<WebAssembly.Module>;

/** All that differs between Node, browsers and workerd. */
export interface Platform {
  modules: Modules;
  variables: Readonly<Record<string, unknown>>;
  /** Opens the default log, or rejects with the reason why there is none. */
  openLog(variables: Readonly<Record<string, string>>): Promise<AuditLog>;
}

/** Compiles each file when it is first needed. A failure is not remembered. */
export function compiledOnce(compile: (file: URL) => Promise<WebAssembly.Module>): Modules {
  const compiled = new Map<ModuleName, Promise<WebAssembly.Module>>();
  return (name) => {
    let module = compiled.get(name);
    if (!module) {
      module = compile(FILES[name]());
      compiled.set(name, module);
      module.catch(() => compiled.delete(name));
    }
    return module;
  };
}

// Bundlers find an asset by exactly this expression.
const FILES: Record<ModuleName, () => URL> = {
  engine: () => new URL("./engine.wasm", import.meta.url),
  plugins: () => new URL("./plugins.wasm", import.meta.url),
  signer: () => new URL("./signer.wasm", import.meta.url),
};
