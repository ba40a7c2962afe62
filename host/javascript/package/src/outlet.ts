/** The writing end of a stream whose reader may be slow, or leave. */
export class Outlet<Chunk extends { length: number }> {
  readonly #writer: WritableStreamDefaultWriter<Chunk>;
  #isEnded = false;
  #stopWaiting = () => {};

  /** `onCancel` hears of a reader that has left before the end. */
  constructor(writable: WritableStream<Chunk>, onCancel: (reason: unknown) => void) {
    this.#writer = writable.getWriter();
    this.#writer.closed.catch((reason) => this.#isEnded || onCancel(reason));
  }

  /** Resolves when the reader has taken the chunk, or never will. */
  write(chunk: Chunk): Promise<void> {
    return new Promise((resolve) => {
      this.#stopWaiting = resolve;
      if (chunk.length === 0 || this.#isEnded) resolve();
      else this.#writer.write(chunk).then(resolve, () => resolve());
    });
  }

  close(last: Chunk): void {
    void this.write(last);
    this.#end(() => this.#writer.close());
  }

  /** Does nothing once the stream has ended. */
  fail(reason: unknown): void {
    this.#stopWaiting();
    this.#end(() => this.#writer.abort(reason));
  }

  #end(end: () => Promise<void>): void {
    if (!this.#isEnded) end().catch(() => {});
    this.#isEnded = true;
  }
}
