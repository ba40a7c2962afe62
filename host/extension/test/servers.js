// The chat site and a mock Ollama, on loopback.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

async function listen(respond) {
  const server = createServer(respond);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { port: server.address().port, close: () => server.close().closeAllConnections() };
}

export async function startSite() {
  const path = (name) => fileURLToPath(new URL(`site/${name}`, import.meta.url));
  const { outputFiles } = await build({ entryPoints: [path("chat.js")], bundle: true, minify: true, write: false });
  const files = {
    "/chat": ["text/html", readFileSync(path("chat.html"))],
    "/article": ["text/html", readFileSync(path("article.html"))],
    "/chat.css": ["text/css", readFileSync(path("chat.css"))],
    "/chat.js": ["text/javascript", outputFiles[0].contents],
  };
  return listen(({ url }, response) => {
    const [type, body] = files[url.split("?")[0]] ?? ["text/plain", ""];
    // The notice must work under a policy as strict as real chats have.
    const policy = url.startsWith("/chat") ? "default-src 'self'; require-trusted-types-for 'script'" : "";
    response.writeHead(200, { "content-type": type, "content-security-policy": policy }).end(body);
  });
}

/** Like Ollama, it refuses an origin that is not listed. Its model objects to whatever mentions "zeppelin". */
export async function startOllama() {
  const ollama = { origins: [], questions: [], gate: undefined, isDown: false };
  const server = await listen(async (request, response) => {
    const body = await text(request);
    if (ollama.isDown) return response.destroy();
    if (!ollama.origins.includes(request.headers.origin)) return response.writeHead(403).end();
    response.setHeader("access-control-allow-origin", request.headers.origin);
    if (request.method === "OPTIONS")
      return response.writeHead(204, { "access-control-allow-headers": "content-type" }).end();
    if (request.url === "/api/show") return response.writeHead(body.includes("absent") ? 404 : 200).end("{}");
    ollama.questions.push(body);
    await ollama.gate;
    const word = body.includes("zeppelin") ? "Yes" : "No";
    const logprobs = [{ top_logprobs: [{ token: word, logprob: 0 }] }];
    response.end(JSON.stringify({ message: { content: word }, done: true, logprobs }));
  });
  /** Holds the model's answers until the function that it gives is called. */
  function stall() {
    let release;
    ollama.questions.length = 0;
    ollama.gate = new Promise((resolve) => (release = resolve));
    return release;
  }
  return Object.assign(ollama, server, { url: `http://127.0.0.1:${server.port}`, stall });
}
