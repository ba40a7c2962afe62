// The real binary on a loopback port, and Chromium. tests/hosts/tests/console.rs sets the variables.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

import { findChromium, FLAGS } from "../../../../tests/hosts/drivers/browser.js";

const BINARY = process.env.SAFETY_STACK_TEST_BINARY;
const PATIENCE_MS = 20_000;

export async function startService(config) {
  const cwd = mkdtempSync(join(tmpdir(), "safety-stack-"));
  const options = { cwd, env: { HOME: process.env.HOME, SAFETY_STACK_DATA_DIR: "data" } };
  writeFileSync(join(cwd, "config.toml"), config);
  const flags = ["serve", "--offline", "--listen", "127.0.0.1:0", "--config", "config.toml"];
  const server = spawn(BINARY, flags, { ...options, stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(server, "exit");
  const [line] = await Promise.race([once(createInterface(server.stdout), "line"), ended]);
  assert.match(`${line}`, /^Listening on /);
  const url = line.replace("Listening on ", "");
  const run = (...words) => execFileSync(BINARY, words, { ...options, encoding: "utf8", stdio: "pipe" });
  return {
    url,
    run,
    folder: cwd,
    createKey: (name, ...more) => JSON.parse(run("keys", "create", "--json", "--name", name, ...more)),
    async post(path, body, { key } = {}) {
      const headers = { "content-type": "application/json", ...(key && { "x-api-key": key }) };
      const request = { method: "POST", headers, body: JSON.stringify(body) };
      return (await fetch(`${url}/api/v1/${path}`, request)).json();
    },
    async stop() {
      server.kill("SIGKILL");
      await ended;
      rmSync(cwd, { recursive: true, force: true });
    },
  };
}

export function launch() {
  return chromium.launch({ executablePath: findChromium(), args: FLAGS });
}

/** A tab whose test fails on a script's error, a breach of the policy, a request elsewhere or a key in a URL. */
export async function openTab(test, browser, service) {
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, permissions });
  context.setDefaultTimeout(PATIENCE_MS);
  const [page, faults] = [await context.newPage(), []];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on("console", (message) => /Content.Security|Trusted/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => {
    if (!request.url().startsWith(`${service.url}/`) || request.url().includes("ssk_")) faults.push(request.url());
  });
  test.after(async () => {
    faults.push(...(await context.cookies()));
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${service.url}/console`);
  return page;
}

export async function signIn(page, { key }) {
  await page.getByLabel("API key").waitFor();
  await page.keyboard.insertText(key);
  await page.keyboard.press("Enter");
  await page.getByRole("navigation").waitFor();
}

/** Presses Tab until the focus is on `target`, and then these keys. */
export async function tabTo(target, ...keys) {
  const { keyboard } = target.page();
  const element = await target.elementHandle();
  for (let presses = 0; !(await element.evaluate((it) => it === document.activeElement)); presses++) {
    assert.ok(presses < 50, `Tab does not reach ${target}`);
    await keyboard.press("Tab");
  }
  for (const key of keys) await keyboard.press(key);
}

/** Checks the words' contrast in light and in dark, and keeps a picture of each for a person to look at. */
export async function inBothThemes(page, name) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    assert.deepEqual(await page.evaluate(faintWords), [], `${name}, ${colorScheme}`);
    await page.screenshot({ path: join(process.env.SAFETY_STACK_TEST_SCREENSHOTS, `console-${name}-${colorScheme}.png`) });
  }
}

/** The words whose contrast is under WCAG's 4.5. */
function faintWords() {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  function luminance(colours) {
    for (const colour of colours) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  }
  const behind = (element) => (element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : []);
  const hasWords = (element) => element.checkVisibility() && [...element.childNodes].some((node) => node instanceof Text);
  const isFaint = (element) => {
    const ratio = luminance(behind(element)) / luminance([getComputedStyle(element).color]);
    return Math.max(ratio, 1 / ratio) < 4.5;
  };
  return [...document.body.querySelectorAll("*")].filter(hasWords).filter(isFaint).map((element) => element.textContent);
}
