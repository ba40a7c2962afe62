// Each layer's part in a decision, worked out from the decision's own members.

import { box, type Child, note, span } from "./dom";
import { duration } from "./format";
import { type Decision, type Layer, type Verdict, VERDICTS } from "./types";
import { badge, table } from "./widgets";

export interface Times {
  filter: Verdict;
  filter_ms: number;
  total_ms: number;
  engine_ms: number;
  calls: { callee: string; start_ms: number; duration_ms: number }[];
}

const LAYERS = [
  ["filter", "Filter"],
  ["constitutions", "Constitutions"],
  ["heuristics", "Heuristics"],
  ["plugins", "Plugins"],
  ["tier1", "Tier 1"],
  ["tier2", "Tier 2"],
  ["guardian", "Guardian"],
] as const;
const OTHER_CALLS = [
  ["state", "State"],
  ["reviews", "Review queue"],
  ["audit", "Audit record"],
] as const;

/** Nothing, if the layer did not run. */
function outcome(layer: Layer, decision: Decision, times: Times): HTMLElement | undefined {
  const { reason_codes: codes, applied_rules: rules } = decision;
  const failures = [`${layer}_unavailable`, `${layer}_timeout`, layer === "plugins" && "plugin_failure"];
  if (codes.some((code) => failures.includes(code))) return badge("failed", "block");
  if (!decision.coverage.layers.includes(layer)) return undefined;
  if (layer === "filter") return badge(times.filter);

  const actions = decision.violations.filter((violation) => violation.layer === layer).map(({ action }) => action);
  if (layer === "constitutions" && codes.includes("creed_conflict")) actions.push("creed_conflict");
  const strictest = VERDICTS.findLast((verdict) => actions.includes(verdict));
  if (strictest) return badge(strictest);

  // The decision says that these found something, but not how strict each alone would be.
  const opinions = (decision.models ?? []).filter((answer) => answer.layer === layer).map(({ verdict }) => verdict);
  const prefix = layer === "heuristics" ? "guardian." : layer === "plugins" && "plugin.";
  if (opinions.includes("fail") || (prefix && rules.some((rule) => rule.startsWith(prefix)))) return badge("flagged", "escalate");
  if (layer === "constitutions" && decision.coverage.unenforced.length > 0) return badge("no match");
  return opinions.includes("uncertain") ? badge("uncertain") : badge("allow");
}

/** Only constitutions are weighted. A model gives a probability, which the weight of its norm's constitution scales. */
function weight(layer: Layer, decision: Decision): string {
  if (layer === "constitutions") {
    return Object.entries(decision.wefa?.weights ?? {}).map(([id, value]) => `${id} ×${value}`).join(", ");
  }
  const answers = (decision.models ?? []).filter((answer) => answer.layer === layer);
  const highest = answers.toSorted((a, b) => b.probability - a.probability)[0];
  if (!highest) return "";
  const weights = decision.violations.filter((violation) => violation.layer === layer).map((it) => it.weighing?.weight ?? 1);
  const scaled = weights.length > 0 ? ` ×${Math.max(...weights)}` : "";
  return `p ${highest.probability.toFixed(2)}${scaled}, ${highest.model}${highest.cached ? ", cached" : ""}`;
}

/** The time during which any of these calls was under way, and where that lies in the whole. */
function waited(callees: string[], times: Times): Child[] {
  const calls = times.calls.filter(({ callee }) => callees.includes(callee)).toSorted((a, b) => a.start_ms - b.start_ms);
  if (calls.length === 0) return ["", ""];
  let [sum, reached] = [0, 0];
  const bars = calls.map(({ start_ms: start, duration_ms: length }) => {
    sum += Math.max(0, start + length - Math.max(start, reached));
    reached = Math.max(reached, start + length);
    const bar = span("");
    Object.assign(bar.style, { left: `${(100 * start) / times.total_ms}%`, width: `${(100 * length) / times.total_ms}%` });
    return bar;
  });
  return [duration(sum), box("timeline", ...bars)];
}

export function layers(decision: Decision, times: Times): Child[] {
  function timeOf(layer: Layer): Child[] {
    if (!decision.coverage.layers.includes(layer) || !["filter", "constitutions", "heuristics"].includes(layer)) {
      return waited(layer === "plugins" ? [layer, "embeddings", "fetch"] : [layer], times);
    }
    return layer === "filter" ? [duration(times.filter_ms), span("muted", "alone")] : ["", span("muted", "in the engine")];
  }
  const all: Child[][] = LAYERS.map(([id, name]) => [name, outcome(id, decision, times), weight(id, decision), ...timeOf(id)]);
  const [rows, idle] = [all.filter(([, verdict]) => verdict), all.filter(([, verdict]) => !verdict).map(([name]) => name)];
  rows.push([span("muted", "Engine"), "", "", duration(times.engine_ms), span("muted", "all steps")]);
  for (const [id, name] of OTHER_CALLS.filter(([wanted]) => times.calls.some(({ callee }) => callee === wanted))) {
    rows.push([span("muted", name), "", "", ...waited([id], times)]);
  }
  return [
    table("layers", ["Layer", "Verdict", "Weight", "Time", `of ${duration(times.total_ms)}`], rows),
    idle.length > 0 && note(`Not run: ${idle.join(", ")}.`),
    note("Timed by the host, with any wait in a queue. All patterns share the engine's steps, so the filter is run again alone for its row."),
  ];
}
