// What every platform exports.

export type { AuditLog, LogExport } from "./audit-log.js";
export type * from "./decision.js";
export { stops } from "./decision.js";
export { SetupError, StoppedError, UnrecordedError } from "./errors.js";
export { memoryState, type StateBounds } from "./memory-state.js";
export type { Audit, ConstitutionFile, Escalation, Fetch, Options, Reviews, State, StateCall } from "./options.js";
export type { Stack } from "./stack.js";
export type { GuardedStream } from "./text-stream.js";
export type { Lifetime } from "./proxy.js";
