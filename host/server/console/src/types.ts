// The parts of the service's answers that more than one view reads. /openapi.json has them whole.

export const VERDICTS = ["allow", "modify", "escalate", "creed_conflict", "block"] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface Access {
  key: string;
  scopes: string[];
  names: Record<string, string>;
  offline: boolean;
  version: string;
}

export interface Finding {
  rule: string;
  code: string;
  path: string;
  start: number;
  end: number;
}

export interface Decision {
  id: string;
  decision: Verdict;
  rationale: string;
  reasons: string[];
  reason_codes: string[];
  applied_rules: string[];
  findings: Finding[];
  findings_omitted?: number;
  violations: { norm: string; action: Verdict; layer: string; weighing?: { weight: number } }[];
  models?: { layer: string; model: string; verdict: string; probability: number; cached: boolean }[];
  wefa?: { risk: number; weights: Record<string, number> };
  coverage: { layers: string[]; unenforced: string[]; notes?: string[] };
  messages?: { content?: unknown }[];
  review_id?: string;
  adherence_level: number;
  constitutions: string[];
  timestamp: number;
  hash?: string;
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
