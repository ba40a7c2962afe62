import { hex } from "./encoding.js";
import { messageOf, SetupError } from "./errors.js";
import type { Modules } from "./platform.js";
import bindings from "./signer-bindings.js";

/** Half keys the digests in records, and half signs checkpoints. */
export const SECRET_BYTES = 64;

/** Where a log's records lie. */
export interface Store {
  secret: Uint8Array;
  /** Resolves once all of them are durable. */
  append(records: string[]): Promise<void>;
  /** In order. */
  records(): AsyncIterable<string>;
  /** The newest first. */
  recent(count: number): Promise<string[]>;
}

/** The three files that `safety-stack audit verify --key --export --checkpoint` takes. */
export interface LogExport {
  key: string;
  records: Blob;
  checkpoint: string;
}

const EXPORT_PART_LENGTH = 1 << 20;

/** Records that are kept on this device. */
export class AuditLog {
  readonly #store: Store;
  readonly #modules: Modules;
  /** The records that wait for the commit under way, and will share the next. */
  #waiting: { records: string[]; committed: Promise<void> } | undefined;
  #idle: Promise<unknown> = Promise.resolve();

  private constructor(store: Store, modules: Modules) {
    this.#store = store;
    this.#modules = modules;
  }

  static async open(openStore: () => Promise<Store>, modules: Modules): Promise<AuditLog> {
    try {
      return new AuditLog(await openStore(), modules);
    } catch (cause) {
      const remedy = "the options `server` and `audit` keep records elsewhere";
      throw new SetupError(`the log cannot be opened (${messageOf(cause)}); ${remedy}`, { cause });
    }
  }

  /** Keys the digests of content in this log's records. It is a secret. */
  get contentKey(): string {
    return hex(this.#store.secret.subarray(0, SECRET_BYTES / 2));
  }

  /** Resolves once the record is durable. One of your own should have an `id`, a `timestamp` and a `type`. */
  async append(record: string): Promise<void> {
    if (!isRecord(record)) throw new TypeError("a record must be a JSON object on one line");
    if (!this.#waiting) {
      const records: string[] = [];
      const committed = this.#idle.then(() => {
        this.#waiting = undefined;
        return this.#store.append(records);
      });
      this.#waiting = { records, committed };
      this.#idle = committed.catch(() => {});
    }
    this.#waiting.records.push(record);
    return this.#waiting.committed;
  }

  /** The latest records, the newest first. */
  async recent(count: number): Promise<Record<string, unknown>[]> {
    return count >= 1 ? (await this.#store.recent(Math.floor(count))).map((record) => JSON.parse(record)) : [];
  }

  /** Every record, and a checkpoint that signs them as they now stand. */
  async export(): Promise<LogExport> {
    const signer = bindings();
    signer.initSync({ module: await this.#modules("signer") });
    const tree = new signer.Tree(this.#store.secret.subarray(SECRET_BYTES / 2));
    const parts: Blob[] = [];
    let part = "";
    for await (const record of this.#store.records()) {
      tree.push(record);
      part += `${record}\n`;
      if (part.length > EXPORT_PART_LENGTH) {
        parts.push(new Blob([part]));
        part = "";
      }
    }
    const records = new Blob([...parts, part], { type: "application/x-ndjson" });
    return { key: `${tree.publicKey()}\n`, records, checkpoint: tree.checkpoint() };
  }
}

export function isRecord(line: unknown): boolean {
  if (typeof line !== "string" || !line.startsWith("{") || /[\r\n]/.test(line) || !line.isWellFormed()) return false;
  try {
    JSON.parse(line);
    return true;
  } catch {
    return false;
  }
}
