// Guards a model's API. `safety-stack bundle --output bundle.json` packs the policy, and wrangler.jsonc has the rest.

import { createStack, type Lifetime, type Stack } from "safety-stack";

import bundle from "./bundle.json";

interface Env extends Record<string, unknown> {
  /** The `base_url` that clients had before. */
  SAFETY_STACK_UPSTREAM?: string;
}

// Requests share the stack, which holds no connection. They never share a promise, which belongs to one of them.
let stack: Stack | undefined;

export default {
  async fetch(request: Request, env: Env, context: Lifetime): Promise<Response> {
    try {
      stack ??= await createStack({
        bundle,
        variables: env,
        upstream: env.SAFETY_STACK_UPSTREAM,
        onFailure: (message) => console.error(message),
      });
    } catch (cause) {
      console.error(`safety-stack cannot start: ${String(cause)}`);
      const error = { type: "api_error", code: "service_unavailable", message: "The guard cannot start. See its log." };
      return Response.json({ type: "error", error }, { status: 503 });
    }
    return stack.proxy(request, context);
  },
};
