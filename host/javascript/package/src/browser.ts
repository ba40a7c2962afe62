import { AuditLog } from "./audit-log.js";
import { openIndexedStore } from "./indexed-store.js";
import type { Options } from "./options.js";
import { compiledOnce } from "./platform.js";
import { Stack } from "./stack.js";

export * from "./common.js";

const modules = compiledOnce(async (file) => {
  const response = await fetch(file);
  if (!response.ok) throw new Error(`${file.href} answered with status ${response.status}`);
  const canStream = response.headers.get("content-type") === "application/wasm";
  return canStream ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
});

/** Opens the log in the IndexedDB database of this name. */
export function openLog(name = "safety-stack"): Promise<AuditLog> {
  return AuditLog.open(() => openIndexedStore(name), modules);
}

/** Checks the options and starts the engine, or rejects with a `SetupError`. */
export function createStack(options: Options = {}): Promise<Stack> {
  return Stack.create(options, { modules, variables: {}, openLog: () => openLog() });
}
