import type { State } from "./options.js";

export interface StateBounds {
  /** 100,000 by default. */
  keys?: number;
  /** 32 MiB by default. */
  bytes?: number;
}

interface Entry {
  values: string[];
  expires: number;
  bytes: number;
}

/** State in this process's memory. Past a bound, the keys that were written longest ago go first. */
export function memoryState({ keys = 100_000, bytes = 32 << 20 }: StateBounds = {}): State {
  const entries = new Map<string, Entry>();
  let used = 0;

  function remove(key: string): void {
    used -= entries.get(key)?.bytes ?? 0;
    entries.delete(key);
  }

  return async (call) => {
    const now = Date.now();
    const key = "get" in call ? call.get : "take" in call ? call.take : call.push.key;
    const found = entries.get(key);
    const before = found && found.expires > now ? found.values : [];
    if ("take" in call) remove(key);
    if (!("push" in call)) return before;

    const { value, keep, lifetime_seconds: lifetime } = call.push;
    const values = [...before, value].slice(Math.max(0, before.length + 1 - keep));
    const size = values.reduce((sum, { length }) => sum + length, key.length);
    if (size > bytes) throw new Error(`a key's values are over the state's bound of ${bytes} bytes`);
    remove(key);
    entries.set(key, { values, expires: now + lifetime * 1000, bytes: size });
    used += size;
    for (const [oldest, { expires }] of entries) {
      if (expires > now && entries.size <= keys && used <= bytes) break;
      remove(oldest);
    }
    return before;
  };
}
