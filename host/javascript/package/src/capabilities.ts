import { type Bytes, decode } from "./encoding.js";
import { messageOf } from "./errors.js";
import { post } from "./http.js";
import type { Answer, Answerer, Need, RelayNeed } from "./needs.js";
import type { Audit, Fetch, Reviews, State } from "./options.js";
import { TIMED_OUT, within } from "./timing.js";

const STORE_TIMEOUT_MS = 30_000;
const MAX_CAUSE_LENGTH = 200;

/** The engine asks the server for a store that is absent here. */
export interface Capabilities {
  fetch: Fetch;
  audit: Audit | undefined;
  state: State | undefined;
  reviews: Reviews | undefined;
}

/** Never rejects: a failure is an answer too. */
export function answer(
  { fetch, audit, state, reviews }: Capabilities,
  relay: Answerer<RelayNeed> | undefined,
  need: Need,
  body: Bytes,
): Promise<Answer> {
  switch (need.kind) {
    case "http":
      return post(fetch, need, body);
    case "audit":
      return ask(audit && (async (record: string) => refuseFailure(await audit(record))), decode(body));
    case "state":
      return ask(state, need.call);
    case "review":
      return ask(reviews, need.call);
    default:
      return relay?.(need, body) ?? Promise.resolve(["client_left"]);
  }
}

/** `(record) => fetch(…)` resolves even if its server kept nothing. */
function refuseFailure(outcome: unknown): void {
  if (outcome === false || Object(outcome).ok === false) throw new Error("the option `audit` answered with a failure");
}

async function ask<Call>(store: ((call: Call) => Promise<unknown>) | undefined, call: Call): Promise<Answer> {
  try {
    if (!store) throw new Error("there is no such store");
    const value = await within(STORE_TIMEOUT_MS, store(call));
    if (value === TIMED_OUT) throw new Error(`the store did not answer within ${STORE_TIMEOUT_MS} ms`);
    return [{ stored: JSON.parse(JSON.stringify(value ?? null)) }];
  } catch (error) {
    return [{ failed: messageOf(error).slice(0, MAX_CAUSE_LENGTH).toWellFormed() }];
  }
}
