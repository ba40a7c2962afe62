// A log in IndexedDB. The tabs and workers of one origin may share it.

import { SECRET_BYTES, type Store } from "./audit-log.js";
import { randomBytes } from "./encoding.js";

const RECORDS = "records";
const SECRETS = "secrets";
const SECRET_NAME = "log";
const PAGE_RECORDS = 1000;

export async function openIndexedStore(name: string): Promise<Store> {
  if (typeof indexedDB === "undefined") throw new Error("there is no IndexedDB here");
  const opening = indexedDB.open(name, 1);
  opening.addEventListener("upgradeneeded", () => {
    opening.result.createObjectStore(RECORDS, { autoIncrement: true });
    opening.result.createObjectStore(SECRETS).add(randomBytes(SECRET_BYTES), SECRET_NAME);
  });
  const database = await result(opening);
  // This lets the database be deleted. Appends fail from then on.
  database.addEventListener("versionchange", () => database.close());
  const reading = (store: string) => database.transaction(store).objectStore(store);

  return {
    secret: await result(reading(SECRETS).get(SECRET_NAME)),
    append: (records) =>
      new Promise((resolve, reject) => {
        const transaction = database.transaction(RECORDS, "readwrite", { durability: "strict" });
        transaction.addEventListener("complete", () => resolve());
        transaction.addEventListener("abort", () => reject(transaction.error ?? new Error("the write was aborted")));
        for (const record of records) transaction.objectStore(RECORDS).add(record);
      }),
    async *records() {
      for (let range: IDBKeyRange | null = null; ; ) {
        const store = reading(RECORDS);
        const keys: Promise<IDBValidKey[]> = result(store.getAllKeys(range, PAGE_RECORDS));
        const [known, page] = await Promise.all([keys, result<string[]>(store.getAll(range, PAGE_RECORDS))]);
        yield* page;
        if (known.length < PAGE_RECORDS) return;
        range = IDBKeyRange.lowerBound(known.at(-1), true);
      }
    },
    async recent(count) {
      const request = reading(RECORDS).openCursor(null, "prev");
      const records: string[] = [];
      for (let cursor = await result(request); cursor; cursor = await result(request)) {
        if (records.push(cursor.value) === count) break;
        cursor.continue();
      }
      return records;
    },
  };
}

function result<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result), { once: true });
    request.addEventListener("error", () => reject(request.error), { once: true });
  });
}
