// The filters on decisions. They are kept in the address, except the session, whose id may name a person.

import { element, field, form, select } from "./dom";
import { keyName } from "./format";
import { type Access, VERDICTS } from "./types";
import { verdictName } from "./widgets";

const RANGES: [string, string][] = [
  ["3600", "Last hour"],
  ["86400", "Last 24 hours"],
  ["604800", "Last 7 days"],
  ["2592000", "Last 30 days"],
  ["all", "All time"],
  ["between", "Between two times"],
];

export const followed = { session: "" };

/** As a `datetime-local` field takes it. */
function local(seconds: number): string {
  const date = new Date(seconds * 1000);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

export class Filters {
  readonly form: HTMLFormElement;
  readonly #changed: () => unknown;
  readonly #controls;
  readonly #session = element("input", { type: "search", value: followed.session, placeholder: "Any" });

  constructor(access: Access, query: URLSearchParams, changed: () => unknown) {
    const given = (name: string) => query.get(name) ?? "";
    const keys = new Set([...Object.keys(access.names), given("key")].filter(Boolean));
    const options = <Value extends string>(values: Iterable<Value>, name: (value: Value) => string): [string, string][] => [
      ["", "Any"],
      ...Array.from(values, (value): [string, string] => [value, name(value)]),
    ];
    this.#changed = changed;
    this.#controls = {
      range: select(RANGES, given("range") || "86400"),
      since: element("input", { type: "datetime-local", step: "1", value: given("since") }),
      until: element("input", { type: "datetime-local", step: "1", value: given("until") }),
      verdict: select(options(VERDICTS, verdictName), given("verdict")),
      rule: element("input", { type: "search", value: given("rule"), placeholder: "Any, or a family such as pii" }),
      key: select(options(keys, (id) => keyName(access, id)), given("key")),
    };
    const { range, since, until, verdict, rule, key } = this.#controls;
    const fields = [field("Time", range), field("From", since), field("Before", until), field("Verdict", verdict), field("Rule", rule, "wide")];
    const seesAll = access.scopes.includes("audit:read") && keys.size > 0;
    this.form = form("fields", () => this.#apply(), ...fields, seesAll && field("Key", key), field("Session", this.#session));
    Object.assign(this.form, { role: "search", ariaLabel: "Filters" });
    this.form.addEventListener("change", () => this.#apply());
    this.#showTimes();
  }

  get areClear(): boolean {
    return Object.values(this.read()).every((value) => value === undefined);
  }

  /** As the service takes them. */
  read(): object {
    const { range, since, until, verdict, rule, key } = this.#controls;
    const seconds = ({ value }: HTMLInputElement) => (value ? new Date(value).getTime() / 1000 : undefined);
    const latest = range.value === "all" ? undefined : Date.now() / 1000 - Number(range.value);
    return {
      ...(range.value === "between" ? { since: seconds(since), until: seconds(until) } : { since: latest }),
      verdicts: verdict.value ? [verdict.value] : undefined,
      rule: rule.value.trim() || undefined,
      key: key.value || undefined,
      session: this.#session.value || undefined,
    };
  }

  zoom(since: number, until: number): void {
    const controls = this.#controls;
    [controls.range.value, controls.since.value, controls.until.value] = ["between", local(since), local(until)];
    this.#apply();
  }

  only(rule: string): void {
    this.#controls.rule.value = rule;
    this.#apply();
  }

  clear(): void {
    for (const control of [...Object.values(this.#controls), this.#session]) control.value = "";
    this.#controls.range.value = "all";
    this.#apply();
  }

  #apply(): void {
    const chosen = Object.entries(this.#controls).map(([name, { value }]) => [name, value]);
    history.replaceState(null, "", `#/decisions?${new URLSearchParams(chosen.filter(([, value]) => value))}`);
    followed.session = this.#session.value;
    this.#showTimes();
    this.#changed();
  }

  #showTimes(): void {
    const { range, since, until } = this.#controls;
    for (const input of [since, until]) input.parentElement?.toggleAttribute("hidden", range.value !== "between");
  }
}
