import type { Decision } from "./decision.js";

/** A mistake in the options, the settings or a constitution. */
export class SetupError extends Error {
  override name = "SetupError";
}

/** No decision could be recorded, so there is none, and the request must not proceed. */
export class UnrecordedError extends Error {
  override name = "UnrecordedError";
}

/** Ends a stream whose text was stopped. */
export class StoppedError extends Error {
  override name = "StoppedError";

  constructor(readonly decision: Decision) {
    super(decision.rationale);
  }
}

export function messageOf(error: unknown): string {
  try {
    return String(error instanceof Error ? error.message : error);
  } catch {
    return "a value that has no text was thrown";
  }
}
