// The parts of the service's answers that more than one view reads. /openapi.json has them whole.

import type { Verdict } from "../../../javascript/package/src/decision";

export type { Decision, Finding, Layer, Verdict } from "../../../javascript/package/src/decision";

/** From the most lenient. */
export const VERDICTS: readonly Verdict[] = ["allow", "modify", "escalate", "creed_conflict", "block"];

export interface Access {
  key: string;
  scopes: string[];
  names: Record<string, string>;
  offline: boolean;
  version: string;
}

/** What a view is drawn from. */
export interface Visit {
  access: Access;
  /** What follows the view's name in the address. */
  id: string;
  query: URLSearchParams;
  /** Aborted when the operator leaves the view. */
  signal: AbortSignal;
}
