// Takes held gestures through the check, one at a time, and lets those go that pass.

import { type Answer, ask, type Gesture, messageOf } from "../messages.js";
import { afterCaret, bookmark, mask, placeCaret, textOf } from "./editor.js";
import { dismiss, isAsking, maskedText, showDecision, showFailure, withProgress } from "./notice.js";
import { copyClipboard, replayPaste } from "./replay.js";
import { pause } from "./tree.js";

/** A page may take several steps to send, and one that ignores a replayed event needs a second press. */
const CLEARANCE_MS = 15_000;

type Outcome = "cleared" | "stopped" | "again" | { masked: string };

interface Job {
  gesture: Gesture;
  run(): Promise<void>;
}

export class Checkpoint {
  /** While this is set, events are the extension's own. */
  isReplaying = false;
  #jobs: Job[] = [];
  #cleared = new WeakMap<HTMLElement, { text: string; until: number }>();
  #abandon: (() => void) | undefined;

  constructor(private readonly onSiteOff: () => void) {}

  /** Whether sending now would send text that has not passed. */
  mustHold(editors: HTMLElement[]): boolean {
    return editors.length > 0 && (this.#isPending("paste") || editors.some((editor) => !this.#isCleared(editor)));
  }

  forgetClearances(): void {
    this.#cleared = new WeakMap();
  }

  /** What was cleared or asked about is now out of date. */
  noteEdit(): void {
    this.forgetClearances();
    dismiss();
  }

  /** Whether there was anything to cancel. */
  cancel(): boolean {
    const hadJobs = this.#jobs.length > 0;
    this.#jobs.splice(1);
    this.#abandon?.();
    dismiss();
    return hadJobs;
  }

  send(editors: HTMLElement[], replay: () => void): void {
    if (this.#isPending("send")) return;
    this.#enqueue(
      "send",
      async () => {
        const unchecked = () => editors.find((editor) => !this.#isCleared(editor));
        // Text that changes meanwhile, by a mask too, is not what was cleared, and goes round again.
        for (let editor = unchecked(); editor; editor = unchecked()) {
          const [checked, text] = [editor, textOf(editor)];
          const outcome = await this.#judge(editor, "send", text, () => textOf(checked) === text);
          if (outcome === "stopped") return;
          if (outcome === "cleared") this.#cleared.set(editor, { text: text.trim(), until: Infinity });
          else if (outcome !== "again") await mask(editor, outcome.masked);
        }
        // The page may by now show another conversation, whose editor was not checked.
        if (editors.every((editor) => editor.isConnected)) this.#replay(replay);
      },
      editors,
    );
  }

  paste(editor: HTMLElement, clipboard: DataTransfer): void {
    const [before, returnToPlace] = [textOf(editor), bookmark(editor)];
    const followsOthers = this.#isPending("paste");
    const text = clipboard.getData("text/plain").toWellFormed();
    this.#enqueue("paste", async () => {
      let outcome: Outcome = "again";
      while (outcome === "again") outcome = await this.#judge(editor, "paste", text, () => true);
      if (outcome === "stopped" || !editor.isConnected) return;
      const pasted = outcome === "cleared" ? clipboard : copyClipboard(clipboard, outcome.masked);
      // What was typed during the check belongs after the pasted text.
      const caret = !followsOthers && textOf(editor) !== before ? afterCaret(editor) : undefined;
      if (followsOthers) editor.focus();
      else returnToPlace();
      await pause();
      this.#replay(() => replayPaste(editor, pasted));
      await pause();
      if (caret !== undefined) placeCaret(editor, caret);
      this.noteEdit();
    });
  }

  #isPending(gesture: Gesture): boolean {
    return !isAsking() && this.#jobs.some((job) => job.gesture === gesture);
  }

  #isCleared(editor: HTMLElement): boolean {
    const [text, cleared] = [textOf(editor).trim(), this.#cleared.get(editor)];
    return text === "" || (cleared?.text === text && Date.now() < cleared.until);
  }

  #enqueue(gesture: Gesture, work: () => Promise<void>, editors: HTMLElement[] = []): void {
    const run = () =>
      work().finally(() => {
        for (const cleared of editors.flatMap((editor) => this.#cleared.get(editor) ?? [])) {
          cleared.until = Math.min(cleared.until, Date.now() + CLEARANCE_MS);
        }
      });
    dismiss();
    if (this.#jobs.push({ gesture, run }) === 1) void this.#drain();
  }

  async #drain(): Promise<void> {
    for (let job = this.#jobs[0]; job; job = this.#jobs[0]) {
      await job.run().catch(console.error);
      this.#jobs.shift();
    }
  }

  #replay(replay: () => void): void {
    this.isReplaying = true;
    try {
      replay();
    } finally {
      this.isReplaying = false;
    }
  }

  /** Checks the text, and asks the person about whatever does not simply pass. */
  async #judge(editor: HTMLElement, gesture: Gesture, text: string, isCurrent: () => boolean): Promise<Outcome> {
    try {
      const answer = await this.#check(editor, gesture, text);
      if (answer === "abandoned") return "stopped";
      if (answer === "not_set_up") throw new Error("Choose how messages are checked, in the extension's settings.");
      if (answer === "site_is_off") this.onSiteOff();
      if (answer === "site_is_off" || answer.decision.decision === "allow") return "cleared";
      if (!isCurrent()) return "again";

      // Gestures that wait behind this one took it for granted.
      this.#jobs.splice(1);
      const choice = await showDecision(editor, gesture, answer);
      if (choice === "back") return "stopped";
      if (choice === "again" || !isCurrent()) return "again";
      if (choice === "masked") return { masked: maskedText(answer) ?? "" };
      await ask("override", { decisionId: answer.decision.id });
      return "cleared";
    } catch (error) {
      this.#jobs.splice(1);
      return (await showFailure(editor, gesture, messageOf(error))) === "again" ? "again" : "stopped";
    }
  }

  #check(editor: HTMLElement, gesture: Gesture, text: string): Promise<Answer<"check"> | "abandoned"> {
    const abandoned = new Promise<"abandoned">((resolve) => (this.#abandon = () => resolve("abandoned")));
    return withProgress(editor, Promise.race([ask("check", { text, gesture }), abandoned]));
  }
}
