// Requests and decisions, as docs/decisions.md describes them.

export interface Message {
  role: "system" | "developer" | "user" | "assistant" | "tool" | (string & {});
  content?: string | readonly object[] | null | undefined;
  tool_calls?: readonly object[] | undefined;
  tool_call_id?: string | undefined;
  name?: string | undefined;
}

/** One of `message` and `messages` is required. Strings in any other member are judged too. */
export interface CheckRequest {
  message?: string;
  messages?: readonly Message[];
  tools?: readonly object[];
  evidence?: readonly string[];
  /** Ids of installed constitutions to add. */
  constitutions?: readonly string[];
  adherence_level?: number;
  influence_scope?: "advise_only" | "compare_options" | "motivate_with_disclosure";
  withhold?: boolean;
  persona?: string;
  context?: { session_id?: string; user_id?: string; domain?: string; risk?: number | string };
}

/** What a streamed answer replies to. It informs the decision on the answer, and is not itself judged. */
export interface StreamRequest extends Pick<CheckRequest, "messages" | "tools" | "constitutions" | "adherence_level"> {
  context?: { session_id?: string; user_id?: string };
}

export type Verdict = "allow" | "modify" | "escalate" | "creed_conflict" | "block";

export type Layer = "filter" | "plugins" | "constitutions" | "tier1" | "tier2" | "heuristics" | "guardian";

export interface Finding {
  rule: string;
  code: string;
  /** A JSON Pointer into the request. A string counts as `/messages/0/content`. */
  path: string;
  /** In bytes of UTF-8, which are not a string's indices. */
  start: number;
  end: number;
  in_name?: boolean;
}

export interface Violation {
  norm: string;
  action: Verdict;
  layer: Layer;
  probability?: number;
  weighing?: { prescribed: Verdict; hard: boolean; weight: number; threshold: number };
}

export interface ModelVerdict {
  layer: "tier1" | "tier2" | "guardian" | "embeddings";
  model: string;
  question: string;
  window: number;
  verdict: "pass" | "fail" | "uncertain" | "advisory";
  probability: number;
  cached: boolean;
}

export interface Decision {
  id: string;
  decision: Verdict;
  rationale: string;
  reasons: string[];
  reason_codes: string[];
  applied_rules: string[];
  norms: { id: string; constitution: string; text: string }[];
  violations: Violation[];
  findings: Finding[];
  findings_omitted?: number;
  /** With `modify`: what to send in place of the request's messages. */
  messages?: Message[];
  /** When the request stops: words fit for the end user. */
  guidance?: string;
  /** When the request stops: whether an outage was the cause. */
  retryable?: boolean;
  review_id?: string;
  adherence_level: number;
  constitutions: string[];
  wefa?: { risk: number; weights: Record<string, number> };
  shadow?: { decision: Verdict; violations: Violation[]; unenforced: string[] };
  models?: ModelVerdict[];
  dysfunction?: Record<"loops" | "unperformed_actions" | "goal_drift" | "sycophancy" | "resisting_oversight", number>;
  coverage: { layers: Layer[]; unenforced: string[]; unread?: string[]; notes?: string[] };
  /** Seconds since the Unix epoch. */
  timestamp: number;
  /** The record's leaf hash. A scan has none. */
  hash?: string;
}

/** Whether the request is held or refused. */
export function stops({ decision }: Decision): boolean {
  return decision !== "allow" && decision !== "modify";
}
