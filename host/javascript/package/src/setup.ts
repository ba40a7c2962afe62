// From the options to a running engine.

import type { AuditLog } from "./audit-log.js";
import type { Capabilities } from "./capabilities.js";
import { asBytes, encode, hex, randomBytes, toJson } from "./encoding.js";
import { Engine, type Setup } from "./engine.js";
import { messageOf, SetupError } from "./errors.js";
import { memoryState } from "./memory-state.js";
import { checkFiles, checkOptions, type Options } from "./options.js";
import type { Platform } from "./platform.js";

type Variables = Record<string, string>;

export async function start(options: Options, platform: Platform): Promise<[Engine, AuditLog | undefined]> {
  checkOptions(options);
  // It compiles while the log is opened. A failure shows when the engine starts.
  platform.modules("engine").catch(() => {});
  const variables = variablesOf(options, platform);
  const hasServer = Boolean(variables.SAFETY_STACK_SERVER_URL?.trim());
  const audit = options.audit ?? (hasServer ? undefined : await platform.openLog(variables));
  const log = typeof audit === "object" ? audit : undefined;
  if (!hasServer && !variables.SAFETY_STACK_CONTENT_KEY?.trim()) {
    // It must outlast an instance, or a trap would lose every session.
    variables.SAFETY_STACK_CONTENT_KEY = log?.contentKey ?? hex(randomBytes(32));
  }
  const capabilities: Capabilities = {
    fetch: options.fetch ?? ((url, init) => fetch(url, init)),
    audit: typeof audit === "object" ? (record) => audit.append(record) : audit,
    state: options.state ?? (hasServer ? undefined : memoryState()),
    reviews: options.reviews,
  };
  const setup = setupOf(options, variables, capabilities);
  // A listener's own failure must not take a recorded decision from the caller, nor end the process.
  const report = (failure: string) => void (async () => options.onFailure?.(failure))().catch(() => {});
  return [await Engine.start(platform.modules, setup, capabilities, report), log];
}

/** A Worker's `env` also holds bindings, and whatever numbers and booleans its configuration has. */
function variablesOf({ variables, server }: Options, platform: Platform): Variables {
  const own = server && { SAFETY_STACK_SERVER_URL: server.url, SAFETY_STACK_API_KEY: server.key };
  // Giving a model's key as a variable must not lift the process's production locks.
  const environment = variables?.SAFETY_STACK_ENV ?? platform.variables.SAFETY_STACK_ENV;
  if (environment !== undefined && typeof environment !== "string") {
    throw new SetupError("SAFETY_STACK_ENV must be a string");
  }
  const all = Object.entries({ ...(variables ?? platform.variables), SAFETY_STACK_ENV: environment, ...own });
  const plain = all.filter(([, value]) => ["string", "number", "boolean"].includes(typeof value));
  return Object.fromEntries(plain.map(([name, value]) => [name.toWellFormed(), String(value).toWellFormed()]));
}

function setupOf(options: Options, variables: Variables, { audit, state, reviews }: Capabilities): Setup {
  const { bundle, settings = {}, constitutions = [], files = [], profile, offline = false, upstream } = options;
  const documents = [...files, ...constitutions.filter((entry) => typeof entry !== "string")];
  try {
    const active = constitutions.map((entry) => (typeof entry === "string" ? entry : entry?.name));
    checkFiles(documents, toJson("the settings", [settings, active]));
    const json = toJson("the options", {
      is_bundle: bundle !== undefined,
      constitutions: active,
      documents,
      profile,
      offline,
      upstream,
      variables,
      keeps: [audit, state, reviews].map(Boolean),
    });
    // With a key on each line, the line of a mistake names its key.
    const text = () => (typeof bundle === "string" ? bundle : toJson("the settings", bundle ?? settings, 1));
    const bytes = asBytes(bundle);
    return { json, source: bytes ? new Uint8Array(bytes) : encode(text()) };
  } catch (cause) {
    throw new SetupError(messageOf(cause), { cause });
  }
}
