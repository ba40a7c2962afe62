// A log as a file that is only appended to. Processes on one machine may share it.

import { constants, type FileHandle, link, mkdir, open, readFile, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

import { isRecord, SECRET_BYTES, type Store } from "./audit-log.js";
import { encode, randomBytes } from "./encoding.js";

const LINE_FEED = 0x0a;
const LINE_END = /\r?\n/;
const FIRST_TAIL_BYTES = 1 << 16;

/** Under the data directory of the `safety-stack` binary. */
export function defaultFolder(variables: Readonly<Record<string, string | undefined>>): string {
  const { SAFETY_STACK_DATA_DIR: chosen, XDG_DATA_HOME: shared, LOCALAPPDATA: local } = variables;
  if (chosen) return join(chosen, "javascript");
  if (process.platform === "win32") return join(local ?? join(homedir(), "AppData/Local"), "safety-stack/data/javascript");
  if (process.platform === "darwin") return join(homedir(), "Library/Application Support/safety-stack/javascript");
  return join(shared && isAbsolute(shared) ? shared : join(homedir(), ".local/share"), "safety-stack/javascript");
}

export async function openFileStore(location: string): Promise<Store> {
  const folder = resolve(location);
  const path = join(folder, "records.jsonl");
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const isNew = await withFile(path, "a", async (file) => (await file.stat()).size === 0);
  const secret = await readSecret(join(folder, "secret.key"), isNew);
  if (isNew && process.platform !== "win32") await withFile(folder, "r", (entries) => entries.sync());
  return {
    secret,
    // Without O_CREAT: a log that was removed must not begin again in silence.
    append: (records) => withFile(path, constants.O_RDWR | constants.O_APPEND, (file) => append(file, records)),
    async *records() {
      const file = await open(path);
      try {
        // Newer releases' `readLines` also ends a line at U+2028, which a record may hold.
        let rest = "";
        for await (const chunk of file.createReadStream({ encoding: "utf8", autoClose: false })) {
          const lines = `${rest}${chunk}`.split(LINE_END);
          rest = lines.pop() ?? "";
          yield* lines.filter(isRecord);
        }
        if (isRecord(rest)) yield rest;
      } finally {
        await file.close();
      }
    },
    recent: (count) => withFile(path, "r", (file) => recent(file, count)),
  };
}

async function withFile<T>(path: string, flags: string | number, use: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(path, flags, 0o600);
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}

/** Processes that race to make it all end up with the same one. */
async function readSecret(path: string, mayMake: boolean): Promise<Uint8Array> {
  const secret = await readFile(path).catch(async (error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT" || !mayMake) throw error;
    const draft = `${path}.${crypto.randomUUID()}`;
    try {
      await withFile(draft, "wx", (file) => file.writeFile(randomBytes(SECRET_BYTES)).then(() => file.sync()));
      await link(draft, path).catch((failure: NodeJS.ErrnoException) => {
        if (failure.code !== "EEXIST") throw failure;
      });
    } finally {
      await rm(draft, { force: true });
    }
    return readFile(path);
  });
  if (secret.length !== SECRET_BYTES) throw new Error(`${path} is damaged`);
  return secret;
}

async function append(file: FileHandle, records: string[]): Promise<void> {
  // A crash or a full disk may have left half a line, which nobody was told had been recorded.
  const { size } = await file.stat();
  const isTorn = size > 0 && (await tail(file, size, 1))[0] !== LINE_FEED;
  // One write, so that another process's records cannot land inside these.
  const bytes = encode(`${isTorn ? "\n" : ""}${records.join("\n")}\n`);
  const { bytesWritten } = await file.write(bytes);
  if (bytesWritten < bytes.length) throw new Error("the disk took only a part of the record");
  await file.datasync();
}

async function recent(file: FileHandle, count: number): Promise<string[]> {
  const { size } = await file.stat();
  for (let length = FIRST_TAIL_BYTES; ; length *= 4) {
    const isWhole = length >= size;
    const lines = (await tail(file, size, Math.min(length, size))).toString().split(LINE_END);
    const records = lines.slice(isWhole ? 0 : 1).filter(isRecord);
    if (isWhole || records.length >= count) return records.slice(-count).toReversed();
  }
}

async function tail(file: FileHandle, size: number, length: number): Promise<Buffer> {
  return (await file.read(Buffer.alloc(length), 0, length, size - length)).buffer;
}
