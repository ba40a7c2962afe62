import { ask } from "../api";
import { type Bucket, chart } from "../chart";
import { box, button, type Child, code, counted, element, link, note, roving, span } from "../dom";
import { Filters } from "../filters";
import { keyName, number, sentence, time } from "../format";
import { type Access, type Verdict, VERDICTS, type Visit } from "../types";
import { badge, card, empty, heading, loader, notice, table, verdictName } from "../widgets";

interface Overview {
  buckets: Bucket[];
  bucket_seconds: number;
  rules: { rule: string; count: number }[];
  decisions: { id: string; timestamp: number; decision: Verdict; rationale: string; rules: string[]; key: string; session: string }[];
  next?: string;
  is_current: boolean;
  age_seconds?: number;
  is_cut: boolean;
  /** Only for a key that sees every key's decisions. */
  records?: { indexed: number; unread: number; left_out: number };
  failure?: string;
}

const ASK_AGAIN_MS = 400;

export function decisions({ access, query, signal }: Visit): Child[] {
  const results = box("stack");
  const load = loader(results);
  const filters = new Filters(access, query, () => show([]));
  let timer = 0;

  /** `pages` has the cursor of each page after the first, up to the one to show. */
  function show(pages: string[], firstAsked = Date.now()): Promise<void> {
    clearTimeout(timer);
    return load(async () => {
      const overview = await ask<Overview>("console/decisions", { ...filters.read(), before: pages.at(-1) });
      overview.is_current ||= (overview.age_seconds ?? Infinity) * 1000 < Date.now() - firstAsked;
      clearTimeout(timer);
      if (!overview.is_current) timer = setTimeout(() => signal.aborted || show(pages, firstAsked), ASK_AGAIN_MS);
      if (!overview.buckets.some(({ counts }) => Object.keys(counts).length > 0)) return [...caveats(overview), nothing(overview, filters)];
      const turn = (id: string, label: string, to: string[]) => Object.assign(button(label, () => show(to)), { id });
      const paging = [
        pages.length > 0 && turn("newer", "Newer", pages.slice(0, -1)),
        overview.next !== undefined && turn("older", "Older", [...pages, overview.next]),
      ];
      const zoom = (since: number, until: number) => filters.zoom(since, until);
      return [
        ...caveats(overview),
        totals(overview.buckets),
        box("thirds", card("Over time", chart(overview.buckets, overview.bucket_seconds, zoom)), topRules(overview, filters)),
        card("Latest", list(overview, access), paging.some(Boolean) && box("row end", ...paging)),
      ];
    });
  }
  void show([]);
  const whose = access.scopes.includes("audit:read") ? "Every decision in the audit log." : "This key's own decisions.";
  return [heading("Decisions", `${whose} Records hold no text.`, button("Refresh", () => show([]))), filters.form, results];
}

function caveats({ records, is_cut: isCut, age_seconds: age, failure }: Overview): Child[] {
  const { indexed = 0, unread = 0, left_out: leftOut = 0 } = records ?? {};
  const oldest = records ? counted(leftOut, "record") : "records";
  const progress = element("progress", { value: indexed, max: indexed + unread, ariaLabel: "Records read" });
  return [
    failure !== undefined && notice("block", `These figures are incomplete. ${sentence(failure)}`),
    unread > 0 && box("row", progress, note(`Reading the log, oldest first: ${counted(unread, "record")} to go.`)),
    !records && age === undefined && note("The log is still being read, so these figures are incomplete."),
    isCut && note(`The oldest ${oldest} of the log are left out. `, code("server.console_records"), " sets how many are kept."),
  ];
}

function nothing({ records, is_current: isCurrent }: Overview, filters: Filters): HTMLElement {
  if (!isCurrent) return box("card", empty("chart", "Reading the log"));
  if (records?.indexed !== 0 && !filters.areClear) {
    return box("card", empty("funnel", "No decision matches", button("Show all decisions", () => filters.clear())));
  }
  const advice = note("Each one appears here once it is recorded.");
  return box("card", empty("chart", "No decisions yet", advice, link("#/playground", "Make one in the playground", "button")));
}

function totals(buckets: Bucket[]): HTMLElement {
  const counts = VERDICTS.map((verdict) => [verdict, buckets.reduce((sum, bucket) => sum + (bucket.counts[verdict] ?? 0), 0)] as const);
  const all = counts.reduce((sum, [, count]) => sum + count, 0);
  const tile = (name: Child, count: number, share?: string) => box("card tile", name, box("row", element("strong", {}, number(count)), span("muted", share)));
  const shown = counts.filter(([verdict, count]) => count > 0 || verdict !== "creed_conflict");
  const tiles = shown.map(([verdict, count]) => {
    return tile(span("rule", span(`dot ${verdict}`), verdictName(verdict)), count, `${((100 * count) / all).toFixed(1)}%`);
  });
  return box("tiles", tile(span("rule", "Decisions"), all), ...tiles);
}

function topRules({ rules }: Overview, filters: Filters): HTMLElement {
  const rows = rules.map(({ rule, count }) => {
    const row = element("button", { type: "button", id: `rule ${rule}`, title: rule, onclick: () => filters.only(rule) }, code(rule), span("", number(count)));
    row.style.setProperty("--share", `${(100 * count) / (rules[0]?.count ?? 1)}%`);
    return row;
  });
  roving(rows);
  return card("Top rules", rows.length > 0 ? box("ranking", ...rows) : note("No rule fired in these decisions."));
}

function list({ decisions: listed }: Overview, access: Access): HTMLElement {
  const links = listed.map(({ id, timestamp }) => Object.assign(link(`#/records/${encodeURIComponent(id)}`, time(timestamp)), { id }));
  roving(links);
  const rows = listed.map(({ decision, rationale, rules: [rule, ...others], key, session }, at) => [
    links[at],
    badge(decision),
    rule === undefined ? span("muted", rationale) : span("", code(rule), others.length > 0 && span("muted", ` +${others.length}`)),
    keyName(access, key),
    session,
  ]);
  return table("latest", ["Time", "Verdict", "Why", "Key", "Session"], rows);
}
