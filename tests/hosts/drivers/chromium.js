// Serves each deployment in the file given, with the built package in a page of Chromium.

import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

import { findChromium, FLAGS } from "./browser.js";
import { serve, serveAll } from "./serve.js";

/** A page has address space for about a hundred WebAssembly memories. */
const STACKS_A_PAGE = 50;
const TYPES = { ".js": "text/javascript", ".wasm": "application/wasm" };

const [entry, file] = process.argv.slice(2);
const folders = [dirname(entry), dirname(fileURLToPath(import.meta.url))];
const site = await serve(({ url }) => {
  const name = basename(new URL(url).pathname);
  const path = name && folders.map((folder) => join(folder, name)).find((candidate) => existsSync(candidate));
  return new Response(path ? readFileSync(path) : "", {
    headers: { "content-type": TYPES[extname(name)] ?? "text/html" },
  });
});

// The scripted models and the server send no CORS headers. Chromium ends when this process's pipe to it closes.
const browser = await chromium.launch({ executablePath: findChromium(), args: [...FLAGS, "--disable-web-security"] });

async function startInPage(deployment) {
  const { deploy, fromBase64 } = await import("/deployment.js");
  const { respond, refusal } = await deploy(await import("/browser.js"), deployment);
  async function answer({ url, headers, body }) {
    const response = await respond(new Request(url, { method: "POST", headers, body: fromBase64(body) }));
    return { status: response.status, text: await response.text() };
  }
  return { refusal, answer };
}

let page;
let started = 0;
await serveAll(file, async (deployment) => {
  if (started++ % STACKS_A_PAGE === 0) {
    page = await browser.newPage();
    await page.goto(site);
  }
  const remote = await page.evaluateHandle(startInPage, deployment);
  const refusal = await remote.evaluate((own) => own.refusal);
  if (refusal !== undefined) return { refusal };
  async function respond(request) {
    const body = Buffer.from(await request.arrayBuffer()).toString("base64");
    const carried = { url: request.url, headers: [...request.headers], body };
    const { status, text } = await remote.evaluate((own, parts) => own.answer(parts), carried);
    return new Response(text, { status });
  }
  return { respond };
});
