// Decisions over time, as columns that are buttons.

import { box, element, roving, span } from "./dom";
import { DAY, MINUTE, number, SECOND, time } from "./format";
import { type Verdict, VERDICTS } from "./types";
import { verdictName } from "./widgets";

export interface Bucket {
  start: number;
  counts: Partial<Record<Verdict, number>>;
}

const LEAST_COLUMNS = 24;

function sum({ counts }: Bucket): number {
  return Object.values(counts).reduce((total, count) => total + count, 0);
}

/** A round number that is at least `most`, and whose half is whole. */
function ceiling(most: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return [2, 4, 6, 8, 10].map((steps) => steps * unit).find((top) => top >= most) ?? most;
}

export function chart(given: Bucket[], width: number, zoom: (since: number, until: number) => void): HTMLElement {
  const length = Math.max(0, LEAST_COLUMNS - given.length);
  const earlier = Array.from({ length }, (_, at) => ({ start: (given[0]?.start ?? 0) - (length - at) * width, counts: {} }));
  const buckets: Bucket[] = [...earlier, ...given];
  const top = ceiling(Math.max(...buckets.map(sum)));
  const clock = width < 60 ? SECOND : MINUTE;
  const hint = "Choose a column to see only its time.";
  const readout = element("p", { className: "muted readout" }, hint);

  const columns = buckets.map((bucket) => {
    const present = VERDICTS.filter((verdict) => bucket.counts[verdict]);
    const counts = present.map((verdict) => `${number(bucket.counts[verdict] ?? 0)} ${verdictName(verdict)}`);
    const ariaLabel = `From ${time(bucket.start, { ...DAY, ...clock })}: ${counts.join(", ") || "none"}`;
    const parts = present.map((verdict) => {
      const part = span(verdict);
      part.style.height = `${(100 * (bucket.counts[verdict] ?? 0)) / top}%`;
      return part;
    });
    const column = element("button", { type: "button", id: `from ${bucket.start}`, ariaLabel, onclick: () => zoom(bucket.start, bucket.start + width) }, ...parts);
    for (const event of ["focus", "pointerenter"]) column.addEventListener(event, () => (readout.textContent = ariaLabel));
    for (const event of ["blur", "pointerleave"]) column.addEventListener(event, () => (readout.textContent = hint));
    return column;
  });
  roving(columns, columns.at(-1));

  const days = (buckets.length * width) / 86_400;
  const parts = days > 4 ? DAY : days > 1.1 ? { ...DAY, ...MINUTE } : clock;
  const ticks = [0, 1, 2, 3].map((quarter) => buckets[Math.round((quarter * (buckets.length - 1)) / 3)]?.start ?? 0);
  return box(
    "chart",
    box("scale", ...[top, top / 2, 0].map((count) => span("", count.toLocaleString("en", { notation: "compact" })))),
    box("columns", ...columns),
    box("ticks", ...ticks.map((tick) => span("", time(tick, parts)))),
    readout,
  );
}
