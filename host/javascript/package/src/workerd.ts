import type { AuditLog } from "./audit-log.js";
import { SetupError } from "./errors.js";
import type { Options } from "./options.js";
import type { ModuleName } from "./platform.js";
import { Stack } from "./stack.js";

export * from "./common.js";

async function modules(name: ModuleName): Promise<WebAssembly.Module> {
  return (name === "plugins" ? await import("./plugins.wasm") : await import("./engine.wasm")).default;
}

/** Always rejects: a Worker has no storage of its own. */
export function openLog(): Promise<AuditLog> {
  const remedy = "set SAFETY_STACK_SERVER_URL, or the option `server` or `audit`";
  return Promise.reject(new SetupError(`a Worker has nowhere to keep records: ${remedy}`));
}

/** Checks the options and starts the engine, or rejects with a `SetupError`. Call it while handling a request. */
export function createStack(options: Options = {}): Promise<Stack> {
  return Stack.create(options, { modules, variables: {}, openLog });
}
