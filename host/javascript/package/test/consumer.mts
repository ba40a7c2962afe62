// A user's program, which must compile against the installed package's types.

import { createStack, type Decision, StoppedError } from "safety-stack";

const stack = await createStack({ offline: true, fetch });
const decision: Decision = await stack.check({ messages: [{ role: "user", content: "Hello" }] });
export const text: ReadableStream<string> = new ReadableStream<string>().pipeThrough(stack.stream());
export const fromBytes: ReadableStream<string> | undefined = new Response("Hello").body?.pipeThrough(stack.stream());
export const guidance: string | undefined = new StoppedError(decision).decision.guidance;

// @ts-expect-error A misspelt option is a mistake.
await createStack({ ofline: true });
