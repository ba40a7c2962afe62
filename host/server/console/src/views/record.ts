import { ask, call, Refusal } from "../api";
import { box, button, type Child, code, element, fill, link, note } from "../dom";
import { followed } from "../filters";
import { keyName, number, time } from "../format";
import { findingsTable } from "../marks";
import type { Access, Decision, Visit } from "../types";
import { badge, card, empty, facts, failure, heading, loader, notice, table } from "../widgets";

export interface Located {
  log: string;
  index: number;
  key: string;
  remote: boolean;
  /** Another host's may have any shape. */
  record: Partial<Decision> & { type?: string; context?: { session_id?: string } };
}

export function locate(id: string): Promise<Located> {
  return ask(`console/records/${encodeURIComponent(id)}`);
}

export function record({ access, id }: Visit): Child[] {
  const body = box("stack");
  void loader(body)(async () => {
    try {
      const located = await locate(id);
      const stored = element("details", { className: "card" }, element("summary", {}, "The record as JSON"), element("pre", {}, JSON.stringify(located.record, null, 2)));
      return [located.remote && notice("escalate", "Another host wrote this record. The log vouches only that its key sent it."), summary(id, located, access), stored];
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 404)) throw error;
      return [box("card", empty("funnel", "No such record", note("It may be another key's, or have been erased or dropped by retention.")))];
    }
  });
  return [heading("Record", code(id), link("#/decisions", "All decisions", "button")), body];
}

function summary(id: string, located: Located, access: Access): HTMLElement {
  try {
    return box("thirds", explanation(id, located), particulars(id, located, access));
  } catch {
    return note("This record has an unusual shape, so it is shown only as JSON.");
  }
}

function explanation(id: string, { record: it }: Located): HTMLElement {
  const { findings = [], violations = [], models = [], applied_rules: rules = [] } = it;
  const norms = violations.map(({ norm, layer, action, weighing }) => [code(norm), layer, `×${weighing?.weight ?? 1}`, badge(action)]);
  const answers = models.map(({ layer, model, verdict, probability }) => [layer, code(model), verdict, String(probability)]);
  return card(
    "Decision",
    box("verdict", badge(it.decision ?? it.type ?? "record"), element("p", {}, it.rationale)),
    findings.length > 0 ? findingsTable(findings) : rules.length > 0 && box("row", ...rules.map(code)),
    norms.length > 0 && table("", ["Norm", "Found by", "Weight", "Action"], norms),
    answers.length > 0 && table("", ["Layer", "Model", "Answer", "Probability"], answers),
    ...(it.coverage?.notes ?? []).map((limit) => note(limit)),
    box(
      "row",
      findings.length > 0 && link(`#/exceptions/${encodeURIComponent(id)}`, "This is a false alarm", "button primary"),
      it.review_id !== undefined && link(`#/reviews/${encodeURIComponent(it.review_id)}`, "See the review", "button"),
    ),
  );
}

function particulars(id: string, { log, index, key, record: it }: Located, access: Access): HTMLElement {
  const session = it.context?.session_id;
  const toSession = session !== undefined && Object.assign(link("#/decisions?range=all", session), { onclick: () => (followed.session = session) });
  const outcome = box("");
  async function download() {
    const proof = await (await call(`audit/records/${encodeURIComponent(id)}/proof`)).blob();
    const href = URL.createObjectURL(proof);
    element("a", { href, download: `${id}.tlog-proof` }).click();
    URL.revokeObjectURL(href);
  }
  return card(
    "Particulars",
    facts(
      ["Time", it.timestamp !== undefined && time(it.timestamp)],
      ["Key", keyName(access, key)],
      ["Session", toSession],
      ["Level", it.adherence_level?.toString()],
      ["Weights", Object.entries(it.wefa?.weights ?? {}).map(([name, weight]) => `${name} ×${weight}`).join(", ")],
      ["Layers", it.coverage?.layers.join(", ")],
      ["Log", `${log}, record ${number(index)}`],
    ),
    box("row", button("Download its proof", () => download().then(() => fill(outcome), (error: unknown) => fill(outcome, failure(error))))),
    outcome,
  );
}
