import { ask } from "../api";
import { box, button, type Child, code, counted, element, field, fill, link, note, roving, span } from "../dom";
import { keyName, relative, time } from "../format";
import { markedText } from "../marks";
import type { Access, Visit } from "../types";
import { badge, card, empty, facts, failure, heading, loader, needsScope, notice } from "../widgets";

interface Review {
  review_id: string;
  decision_id: string;
  status: string;
  caller: string;
  created: number;
  expires?: number;
  repeats: number;
  grounds: { code: string; rule?: string; reason: string }[];
  reviewer?: string;
  reason?: string;
  view?: {
    parts: { path: string; role?: string; text: string; flagged: [number, number][] }[];
    omitted_bytes: number;
    flagged_cut: boolean;
    unread_parts: number;
  };
}

const PAGE = 50;
const TONES: Record<string, string> = { pending: "escalate", approved: "allow", used: "allow", rejected: "block" };

export function reviews({ access, id }: Visit): Child[] {
  const purpose = "Escalated requests wait here, oldest first. An approval lets the same request through once.";
  if (!access.scopes.includes("reviews:resolve")) return [heading("Reviews", purpose), needsScope("reviews:resolve", "review requests")];
  const [body, outcome] = [box("stack"), box("")];
  const load = loader(body);

  function show(chosen: string, after = ""): Promise<void> {
    return load(async () => {
      const page = await ask<{ reviews: Review[]; next?: string }>(`reviews?limit=${PAGE}&after=${encodeURIComponent(after)}`);
      const shown = chosen || page.reviews[0]?.review_id;
      if (!shown) return [box("card", empty("check", "Nothing is waiting", note("A request appears here when its verdict is ", code("escalate"), ".")))];

      const items = page.reviews.map(({ review_id: review, grounds: [ground], caller, created }) => {
        const item = element("button", { type: "button", id: review, onclick: () => show(review, after) });
        item.ariaCurrent = review === shown ? "true" : null;
        item.append(code(ground?.rule ?? ground?.code ?? review), span("muted", `${keyName(access, caller)} · ${relative(created)}`));
        return item;
      });
      roving(items, items.find((item) => item.id === shown));
      const { next } = page;
      const paging = box("row", after !== "" && button("Oldest", () => show("")), next !== undefined && button("Later ones", () => show("", next)));
      const queue = card(`Waiting: ${items.length}${next ? "+" : ""}`, box("queue", ...items), paging);
      const resolved = (words: string) => (fill(outcome, notice("allow", words)), show(""));
      const detail = await ask<Review>(`reviews/${encodeURIComponent(shown)}`).then((review) => request(review, access, resolved), failure);
      return [box("sided", queue, detail)];
    });
  }
  void show(id);
  return [heading("Reviews", purpose, button("Refresh", () => (fill(outcome), show("")))), outcome, body];
}

function request(review: Review, access: Access, resolved: (words: string) => unknown): HTMLElement {
  const { view, status, grounds } = review;
  const parts = (view?.parts ?? []).map(({ path, role, text, flagged }) => {
    const marks = flagged.map(([start, end]) => ({ start, end, tone: "escalate" as const, label: "Caused the escalation" }));
    return box("stack tight", box("row", role !== undefined && element("h3", {}, role.replace("_", " ")), span("muted mono", path)), markedText(text, marks));
  });
  const gaps = [
    view?.flagged_cut && "Some of what was flagged may not be shown.",
    view?.omitted_bytes && `Not shown: ${counted(view.omitted_bytes, "byte")} of text.`,
    view?.unread_parts && `Not shown: ${counted(view.unread_parts, "part")} that is not text.`,
  ].filter(Boolean);
  return card(
    "Request",
    box("verdict", badge(status, TONES[status]), box("", ...grounds.map(({ reason }) => element("p", {}, reason)))),
    gaps.length > 0 && notice("escalate", gaps.join(" ")),
    ...parts,
    facts(
      ["Key", keyName(access, review.caller)],
      ["Held", time(review.created) + (review.repeats > 0 ? `, and sent again ${counted(review.repeats, "time")}` : "")],
      ["Expires", review.expires !== undefined && relative(review.expires)],
      ["Reviewer", review.reviewer],
      ["Reason", review.reason],
      ["Record", access.scopes.includes("audit:read") && link(`#/records/${encodeURIComponent(review.decision_id)}`, review.decision_id)],
    ),
    status === "pending" && ruling(review, access, resolved),
  );
}

/** It is no form, so that Enter in the reason cannot approve by accident. */
function ruling({ review_id: id, caller }: Review, access: Access, resolved: (words: string) => unknown): HTMLElement {
  if (!access.key) {
    const command = element("pre", {}, `safety-stack review approve ${id} --reviewer NAME --reason TEXT`);
    return box("stack tight", note("Without keys, a reviewer cannot be told from the agent that asked. Decide on the command line, or make keys."), command);
  }
  const reason = element("input", { required: true, maxLength: 2000, placeholder: "Kept in the audit log as written, so do not quote the request" });
  const [refusal, actions] = [box(""), box("row")];
  async function resolve(action: string, words: string) {
    if (actions.ariaBusy || !reason.reportValidity()) return;
    actions.ariaBusy = "true";
    await ask(`reviews/${encodeURIComponent(id)}/${action}`, { reason: reason.value }).then(
      () => resolved(words),
      (error: unknown) => fill(refusal, failure(error)),
    );
    actions.ariaBusy = null;
  }
  const approve = button("Approve", () => resolve("approve", "Approved. The same request can now go through once."), "primary");
  approve.disabled = caller === access.key;
  const reject = button("Reject", () => resolve("reject", "Rejected."), "danger");
  fill(actions, approve, reject, approve.disabled && note("A key cannot approve its own request."));
  return box("stack ruling", field("Reason", reason), actions, refusal);
}
