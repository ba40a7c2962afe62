// Finds Chromium, for the conformance driver and the extension's tests.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const onPath = ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env.SAFETY_STACK_TEST_CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!found) throw new Error("install Chromium, or give its path in SAFETY_STACK_TEST_CHROMIUM");
  return found;
}

/** Names under `.test` lead to loopback, and no other name leads anywhere. */
export const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-proxy-server",
  "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
