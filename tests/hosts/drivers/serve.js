import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";

/** Gives each deployment in the file a port, and prints their URLs. `deploy` is as in deployment.js. */
export async function serveAll(file, deploy) {
  const urls = [];
  for (const deployment of JSON.parse(readFileSync(file))) {
    const { respond, refusal } = await deploy(deployment);
    urls.push(respond ? { Ok: await serve(respond) } : { Err: refusal });
  }
  console.log(`Ready: ${JSON.stringify(urls)}`);
}

/** Answers on a loopback port, and gives its URL. */
export async function serve(respond) {
  const server = createServer({ keepAliveTimeout: 0 }, async (incoming, outgoing) => {
    const client = new AbortController();
    outgoing.on("close", () => client.abort());
    const { method, url, headers } = incoming;
    const body = method === "GET" ? null : incoming;
    const request = new Request(`http://localhost${url}`, {
      method,
      headers,
      body,
      duplex: "half",
      signal: client.signal,
    });
    const response = await respond(request);
    outgoing.writeHead(response.status, [...response.headers].flat());
    // A response that is broken off ends the connection.
    await pipeline(Readable.from(response.body ?? []), outgoing).catch(() => {});
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return `http://127.0.0.1:${server.address().port}`;
}
