// The options, and on the first run the welcome. Each change is tried on the engine, and then saved at once.

import { createStack, openLog } from "safety-stack";

import { button, element } from "../../../browser/dom.js";
import { messageOf } from "../messages.js";
import { isFixed, isSetUp, readPolicy, readSettings, type Settings, stackOptions } from "../settings.js";
import { disable, enable, enabledSites, missingSites, nameOf, requiredSites, siteOf } from "../sites.js";
import { byId, keepDrawn } from "./document.js";
import { diagnose } from "./ollama.js";
import { SHIPPED } from "./shipped.js";

const SAVED_MS = 2000;
const MAX_FILE_BYTES = 1 << 20;

type Field = HTMLInputElement;

const status = byId("status");
let statusTimer: number | undefined;
let lastChange: Promise<unknown> = Promise.resolve();

function tell(message: string, isProblem = false): void {
  clearTimeout(statusTimer);
  status.textContent = message;
  status.className = isProblem ? "problem" : "";
  if (!isProblem) statusTimer = setTimeout(() => status.replaceChildren(), SAVED_MS);
}

function attempt(work: () => Promise<unknown>): Promise<unknown> {
  return work().catch((error) => tell(messageOf(error), true));
}

function fields(name?: string): Field[] {
  return [...document.querySelectorAll<Field>(name ? `[name="${name}"]` : "main [name]")];
}

function save(change: (settings: Settings) => Partial<Settings>): void {
  async function tryAndSave(): Promise<void> {
    const settings = await readSettings();
    const changed = change(settings);
    try {
      await createStack(stackOptions({ ...settings, ...changed }));
    } catch (cause) {
      await draw();
      throw new Error(`Not saved. ${messageOf(cause)}`, { cause });
    }
    await chrome.storage.local.set(changed);
    tell("Saved");
  }
  lastChange = lastChange.then(() => attempt(tryAndSave));
}

function saveField({ name, type, value, checked }: Field): void {
  save(({ constitutions }) => {
    if (name === "constitutions")
      return { constitutions: [...constitutions.filter((id) => id !== value), ...(checked ? [value] : [])] };
    const isNumber = type === "number" || name === "level";
    return { [name]: type === "checkbox" ? checked : isNumber ? Number(value) : value.trim() };
  });
}

async function draw(): Promise<void> {
  const [settings, policy] = await Promise.all([readSettings(), readPolicy()]);
  for (const field of fields()) {
    const value = settings[field.name as keyof Settings];
    field.disabled = isFixed(field.name, policy);
    if (field.type === "radio") field.checked = value === field.value && policy.bundle === undefined;
    else if (field.type === "checkbox")
      field.checked = Array.isArray(value) ? value.some((id) => id === field.value) : value === true;
    // Another field's change must not undo what is being typed.
    else if (field.type !== "text" || field !== document.activeElement) field.value = String(value);
  }
  byId("welcome").hidden = isSetUp(settings);
  byId("later").hidden = !isSetUp(settings);
  byId("managed").hidden = Object.keys(policy).length === 0;
  byId("rules").hidden = policy.bundle !== undefined;
  byId("ollama").hidden = settings.mode !== "ollama" || policy.bundle !== undefined;
  byId<HTMLButtonElement>("add-file").disabled = isFixed("files", policy);
  const fileRows = settings.files.map(({ name }) => {
    const remove = () => save(({ files }) => ({ files: files.filter((file) => file.name !== name) }));
    return row(name, isFixed("files", policy) ? "Required" : ["Remove", remove]);
  });
  byId("files").replaceChildren(...fileRows);
  await drawSites();
}

function row(name: string, action: string | [label: string, act: () => void]): HTMLElement {
  if (typeof action === "string") return element("li", {}, name, element("span", { className: "muted" }, action));
  const [label, act] = action;
  return element(
    "li",
    {},
    name,
    Object.assign(button(label, act, label === "Allow" ? "primary" : "quiet"), { ariaLabel: `${label} ${name}` }),
  );
}

async function drawSites(): Promise<void> {
  const [enabled, required, missing] = await Promise.all([enabledSites(), requiredSites(), missingSites()]);
  const fixed = [...required, ...(chrome.runtime.getManifest().host_permissions ?? [])];
  byId("sites").replaceChildren(
    ...missing.map((site) =>
      row(`${nameOf(site)} (required, and not yet checked)`, ["Allow", () => attempt(() => enable(site))]),
    ),
    ...enabled.map((site) =>
      row(nameOf(site), fixed.includes(site) ? "Required" : ["Turn off", () => attempt(() => disable(site))]),
    ),
  );
}

async function addSite(): Promise<void> {
  const address = byId<Field>("address");
  const site = siteOf(address.value);
  if (!site) throw new Error("Enter a site's address, such as chat.example.com.");
  if (await enable(site)) address.value = "";
}

async function addFile(picker: Field): Promise<void> {
  const [file] = picker.files ?? [];
  picker.value = "";
  if (!file) return;
  if (file.size > MAX_FILE_BYTES) throw new Error(`Not saved. ${file.name} is over 1 MiB.`);
  const added = { name: file.name, text: await file.text() };
  save(({ files }) => ({ files: [...files.filter(({ name }) => name !== added.name), added] }));
}

async function exportLog(): Promise<void> {
  const { key, records, checkpoint } = await (await openLog()).export();
  const files = { "records.jsonl": records, "checkpoint.txt": checkpoint, "key.txt": key };
  for (const link of byId("downloads").querySelectorAll("a")) URL.revokeObjectURL(link.href);
  const links = Object.entries(files).map(([download, content]) => {
    return element("a", { download, href: URL.createObjectURL(new Blob([content])) }, download);
  });
  byId("downloads").replaceChildren("Save all three:", ...links);
  byId("exported").hidden = false;
}

async function testOllama(): Promise<void> {
  byId("diagnosis").textContent = "Asking…";
  await lastChange;
  byId("diagnosis").textContent = await diagnose(await readSettings());
}

for (const { id, title, description } of SHIPPED) {
  const box = element("input", { type: "checkbox", name: "constitutions", value: id });
  const words = [element("span", {}, title), element("span", { className: "muted" }, description)];
  byId("shipped").append(element("label", { className: "choice" }, box, ...words));
}
byId("origins").textContent = `OLLAMA_ORIGINS=${location.origin} ollama serve`;
for (const field of fields()) field.addEventListener("change", () => saveField(field));
byId("add-site").addEventListener("submit", (event) => {
  event.preventDefault();
  void attempt(addSite);
});
byId("add-file").addEventListener("click", () => byId("picker").click());
byId("picker").addEventListener("change", () => attempt(() => addFile(byId("picker"))));
byId("export").addEventListener("click", () => attempt(exportLog));
byId("test").addEventListener("click", () => attempt(testOllama));
keepDrawn(() => attempt(draw));
