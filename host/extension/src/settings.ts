// The person's options, under those that an administrator has fixed.

import type { ConstitutionFile, Options } from "safety-stack";

export interface Settings {
  /** Empty until the person chooses: offline mode is never implied. */
  mode: "" | "offline" | "ollama";
  level: number;
  constitutions: string[];
  files: ConstitutionFile[];
  ollamaUrl: string;
  model: string;
  secondModel: string;
  timeoutSeconds: number;
  allowSendAnyway: boolean;
}

/** static/managed-schema.json describes each. */
export interface Policy extends Partial<Settings> {
  sites?: string[];
  environment?: string;
  bundle?: string;
}

export type Effective = Settings & Policy;

const DEFAULTS: Settings = {
  mode: "",
  level: 3,
  constitutions: [],
  files: [],
  ollamaUrl: "http://localhost:11434",
  model: "qwen3.5:4b",
  secondModel: "",
  timeoutSeconds: 8,
  allowSendAnyway: true,
};

export function readPolicy(): Promise<Policy> {
  return chrome.storage.managed.get<Policy>(null);
}

export async function readSettings(): Promise<Effective> {
  const [own, policy] = await Promise.all([chrome.storage.local.get<Settings>(DEFAULTS), readPolicy()]);
  return { ...own, ...policy };
}

export function isFixed(name: string, policy: Policy): boolean {
  return name in policy || (policy.bundle !== undefined && name !== "allowSendAnyway");
}

export function isSetUp({ mode, bundle }: Effective): boolean {
  return mode !== "" || bundle !== undefined;
}

export function stackOptions(settings: Effective): Options {
  const { mode, level, constitutions, files, model, secondModel, timeoutSeconds, bundle, environment } = settings;
  const variables = { SAFETY_STACK_ENV: environment };
  if (bundle !== undefined) return { bundle, variables };
  if (!["", "offline", "ollama"].includes(mode)) throw new Error(`The mode must be offline or ollama, not ${mode}.`);
  // The engine lets a tier use such a model, though not the Guardian.
  if (/[:-]cloud\s*$/i.test(secondModel)) {
    throw new Error(`${secondModel} runs in Ollama's cloud. Choose a local model, so that nothing leaves this machine.`);
  }
  const guardian = { url: localUrl(settings.ollamaUrl), model, timeout_ms: Math.round(timeoutSeconds * 1000) };
  return {
    offline: mode === "offline",
    constitutions: [...constitutions, ...files],
    settings: { policy: { adherence: level }, guardian, tier2: secondModel ? { model: secondModel } : {} },
    variables,
  };
}

/** The manifest's content security policy allows no other. This gives the reason. */
export function localUrl(address: string): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol === "http:" && ["localhost", "127.0.0.1"].includes(url.hostname)) return url.origin;
  throw new Error(
    "Ollama's address must begin with http://localhost or http://127.0.0.1, so that nothing leaves this machine.",
  );
}
