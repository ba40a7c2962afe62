import { ask } from "../api";
import { box, button, type Child, code, counted, element, fill, note } from "../dom";
import { duration, number, relative, sentence, time } from "../format";
import type { Visit } from "../types";
import { card, copyable, empty, facts, failure, heading, needsScope, notice } from "../widgets";

interface Report {
  log: string;
  state: "verified" | "tampered" | "unreadable";
  fault?: string;
  size: number;
  dropped: number;
  erased: number;
  checkpoint?: string;
  key?: string;
}

interface Verification {
  running_since?: number;
  finished?: number;
  seconds: number;
  logs: Report[];
}

const PATH = "console/verification";
const ASK_AGAIN_MS = 500;

export function log({ access, signal }: Visit): Child[] {
  const purpose = "A verification reads every record, and checks it against its seal and the Merkle tree.";
  if (!access.scopes.includes("audit:read")) return [heading("Audit log", purpose), needsScope("audit:read", "verify the log")];
  const [body, progress] = [box("stack"), element("div", { className: "row", role: "status" })];
  let timer = 0;

  async function follow(starts: boolean): Promise<void> {
    clearTimeout(timer);
    let state: Verification;
    try {
      state = await ask(PATH, starts ? {} : undefined);
    } catch (error) {
      progress.replaceChildren();
      return fill(body, failure(error, () => follow(starts)));
    }
    const isRunning = state.running_since !== undefined;
    if (!isRunning && state.finished === undefined) return follow(true);
    if (isRunning) timer = setTimeout(() => signal.aborted || follow(false), ASK_AGAIN_MS);
    // While a run lasts, the result before it stays as it is, with the focus and any selection.
    if (isRunning && progress.hasChildNodes()) return;
    progress.replaceChildren(...(isRunning ? [element("progress", { ariaLabel: "Verifying" }), note("Verifying")] : []));
    fill(body, ...result(state));
  }
  void follow(false);
  return [heading("Audit log", purpose, progress, button("Verify now", () => follow(true), "primary")), body];
}

function result({ finished, seconds, logs }: Verification): Child[] {
  if (finished === undefined) return [box("card", empty("shield", "The first verification is under way", note("Decisions go on meanwhile, and you may leave this page.")))];
  const when = `Checked ${relative(finished)}, at ${time(finished)}, in ${duration(seconds * 1000)}.`;
  const faulty = logs.filter(({ state }) => state !== "verified");
  const remaining = logs.reduce((sum, { size, dropped }) => sum + size - dropped, 0);
  const bad = faulty.some(({ state }) => state === "tampered") ? "The log is not as it was written" : "The log could not be verified";
  const headline = faulty.length > 0 ? bad : `Verified: ${counted(remaining, "record")}${logs.length > 1 ? ` in ${logs.length} logs` : ""}, as written`;
  const verdict = notice(faulty.length > 0 ? "block" : "allow", element("h2", {}, headline), when);
  return [verdict, ...[...faulty, ...logs.filter((report) => !faulty.includes(report))].map(shown)];
}

function shown({ log: name, fault, size, dropped, erased, checkpoint = "", key = "" }: Report): HTMLElement {
  if (fault !== undefined) return card(name ? `Log: ${name}` : "The list of logs", element("p", {}, sentence(fault)), note("Keep its files and your checkpoints as they are until the cause is known."));
  const counts = facts(["Ever recorded", number(size)], ["Dropped by retention", number(dropped)], ["Erased", number(erased)], ["Public key", code(key)]);
  const advice = note("Whoever holds the log's secret could rewrite it. Only a checkpoint kept elsewhere shows that, with ", code("safety-stack audit verify --checkpoint FILE"), ".");
  return box("halves even", card(`Log: ${name}`, counts), card("Signed checkpoint", copyable(checkpoint, "Copy the checkpoint"), advice));
}
