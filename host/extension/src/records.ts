// The records that the extension adds to the engine's. Each follows the decision that it names, and holds no content.

import type { AuditLog, Decision } from "safety-stack";

import type { Gesture } from "./messages.js";

type Note = { decision_id: string } & ({ type: "source"; site: string; gesture: Gesture } | { type: "override" });

type Recorded = Note | (Decision & { type?: undefined });

export interface Entry {
  decision: Decision;
  site: string | undefined;
  gesture: Gesture | undefined;
  isOverridden: boolean;
}

/** A decision, its source and its override. */
const RECORDS_AN_ENTRY = 3;

export function appendNote(log: AuditLog, note: Note): Promise<void> {
  return log.append(JSON.stringify({ version: 1, id: crypto.randomUUID(), timestamp: Date.now() / 1000, ...note }));
}

/** The newest first. */
export async function recentEntries(log: AuditLog, count: number): Promise<Entry[]> {
  const records = (await log.recent(count * RECORDS_AN_ENTRY)) as unknown as Recorded[];
  const decisions = records.filter((record) => record.type === undefined).slice(0, count);
  return decisions.map((decision) => {
    const notes = records.filter((record) => record.type !== undefined && record.decision_id === decision.id);
    const source = notes.find((note) => note.type === "source");
    const isOverridden = notes.some((note) => note.type === "override");
    return { decision, site: source?.site, gesture: source?.gesture, isOverridden };
  });
}
