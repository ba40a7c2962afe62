// Checks each line of standard input with the built package, and prints the decision's verdict, codes and time.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [entry, bundle] = process.argv.slice(2);
const { createStack } = await import(pathToFileURL(entry));
const stack = await createStack({ bundle: readFileSync(bundle) });

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const start = performance.now();
  const { decision, reason_codes } = await stack.check(request);
  console.log(JSON.stringify({ decision, reason_codes, milliseconds: performance.now() - start }));
}
