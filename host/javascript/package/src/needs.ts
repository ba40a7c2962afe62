// What passes to and from the engine. src/steps.rs is the other side.

import type { Bytes } from "./encoding.js";
import type { Reviews, StateCall } from "./options.js";

export type Pairs = [string, string][];

export interface Head {
  status: number;
  headers: Pairs;
}

export type Task =
  | { judge: { is_scan: boolean; form: "text" | "request" | "too_large" } }
  | { exchange: { method: string; target: string; headers: Pairs; is_whole: boolean } }
  | { trapped: { is_scan: boolean; cause: string } }
  | "stream";

export interface HttpNeed {
  kind: "http";
  url: string;
  headers: Pairs;
  delay_ms: number;
  timeout_ms: number;
  max_response_bytes: number;
}

export interface ForwardNeed {
  kind: "forward";
  method: string;
  url: string;
  headers: Pairs;
  timeout_ms: number;
}

export interface DeliverNeed {
  kind: "deliver";
  head: Head | null;
  is_last: boolean;
}

export type RelayNeed = ForwardNeed | { kind: "read" } | DeliverNeed;

export type StoreNeed =
  | { kind: "audit" }
  | { kind: "state"; call: StateCall }
  | { kind: "review"; call: Parameters<Reviews>[0] };

export type Need = HttpNeed | StoreNeed | RelayNeed;

export type End = { kind: "decided"; failures: string[] } | { kind: "rejected"; cause: string };

export type Reply =
  | { response: { status: number; retry_after: string | null } }
  | { stored: unknown }
  | { head: Head }
  | { failed: string }
  | "timed_out"
  | "no_upstream"
  | "data"
  | "end"
  | "sent"
  | "client_left";

/** A reply, and the bytes that go with it. */
export type Answer = [Reply, Uint8Array?];

export type Answerer<N> = (need: N, body: Bytes) => Promise<Answer>;
