// `process` and `crypto` are used as globals: importing them loads much of Node, which delays the first decision.

import { readFile } from "node:fs/promises";

import { AuditLog } from "./audit-log.js";
import { defaultFolder, openFileStore } from "./file-store.js";
import type { Options } from "./options.js";
import { compiledOnce } from "./platform.js";
import { Stack } from "./stack.js";

export * from "./common.js";

const modules = compiledOnce(async (file) => WebAssembly.compile(await readFile(file)));

/** Opens the log in this folder: by default `javascript`, in the data directory. */
export function openLog(folder: string = defaultFolder(process.env)): Promise<AuditLog> {
  return AuditLog.open(() => openFileStore(folder), modules);
}

/** Checks the options and starts the engine, or rejects with a `SetupError`. */
export function createStack(options: Options = {}): Promise<Stack> {
  return Stack.create(options, {
    modules,
    variables: process.env,
    openLog: (variables) => openLog(defaultFolder({ ...process.env, ...variables })),
  });
}
