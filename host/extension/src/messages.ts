// What the scripts in a page ask of the service worker.

import type { Decision } from "safety-stack";

export type Gesture = "send" | "paste";

export interface Judged {
  decision: Decision;
  mayOverride: boolean;
}

export interface Flagged {
  /** The text's place in the question. */
  index: number;
  reasons: string[];
  /** Where the first match begins, in the text's own indices. */
  start: number;
}

export interface Exchanges {
  check: [{ text: string; gesture: Gesture }, Judged | "site_is_off" | "not_set_up"];
  override: [{ decisionId: string }, null];
  scan: [{ texts: string[] }, Flagged[]];
  warmUp: [object, null];
  openOptions: [object, null];
}

export type Kind = keyof Exchanges;
export type Question<K extends Kind> = Exchanges[K][0];
export type Answer<K extends Kind> = Exchanges[K][1];
export type Reply<K extends Kind> = { answer: Answer<K> } | { error: string };

export async function ask<K extends Kind>(kind: K, question: Question<K>): Promise<Answer<K>> {
  const send = async (): Promise<Reply<K> | undefined> => chrome.runtime.sendMessage({ kind, question });
  // A worker that was stopped midway is started again by the next message.
  const reply = await send()
    .catch(send)
    .catch(() => undefined);
  if (reply && "answer" in reply) return reply.answer;
  if (!chrome.runtime?.id) throw new Error("The extension was updated, turned off or removed. Reload this page.");
  throw new Error(reply?.error ?? "The extension did not answer.");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
