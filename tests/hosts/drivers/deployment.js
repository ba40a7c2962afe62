// One deployment of the package, as a function from a request to a response. It runs in Node and in a page.

/** Gives `{ respond }`, or `{ refusal }` if the package will not start. */
export async function deploy({ createStack, SetupError, UnrecordedError }, { bundle, variables }) {
  let stack;
  try {
    stack = await createStack({ bundle: fromBase64(bundle), variables });
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return { refusal: error.message };
  }

  /** The decisions route goes through `check` and `scan`, as a program would call them. */
  async function respond(request) {
    const method = new URL(request.url).pathname.match(`^${variables.SAFETY_STACK_DECISIONS_PATH}/(check|scan)$`)?.[1];
    if (!method) return stack.proxy(request);
    const bytes = new Uint8Array(await request.arrayBuffer());
    const input = request.headers.get("content-type")?.startsWith("text/plain") ? asText(bytes) : bytes;
    // No string has these bytes.
    if (input === undefined) return stack.proxy(new Request(request, { method: "POST", body: bytes }));
    try {
      return Response.json(await stack[method](input));
    } catch (error) {
      if (!(error instanceof UnrecordedError)) throw error;
      return Response.json({ error: { message: error.message } }, { status: 503 });
    }
  }
  return { respond };
}

export function fromBase64(text) {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}

function asText(bytes) {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
