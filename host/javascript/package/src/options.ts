import type { AuditLog } from "./audit-log.js";
import { isPlain } from "./encoding.js";
import { SetupError } from "./errors.js";

/** A constitution file. The name's extension gives its format. */
export interface ConstitutionFile {
  name: string;
  text: string;
}

/** Resolves once the record, one line of JSON, is durable. */
export type Audit = (record: string) => Promise<void>;

/** A key holds a list of values, which mean nothing outside the engine. */
export type StateCall =
  | { get: string }
  | { take: string }
  | { push: { key: string; value: string; keep: number; lifetime_seconds: number } };

/** Applies the call atomically, and gives the key's values from before it, oldest first. */
export type State = (call: StateCall) => Promise<string[]>;

export interface Escalation {
  decision_id: string;
  /** A keyed digest of the content, the policy and the level. */
  request: string;
  grounds: { code: string; rule?: string; reason: string }[];
  /** JSON for the reviewer. It quotes the request, so erase it when the review ends. */
  view: string;
  lifetime_seconds: number;
  max_pending: number;
}

/** Queues an escalation or uses up its approval; `retract` undoes that for a decision that was not released. */
export type Reviews = (
  call: { hold: Escalation } | { retract: string },
) => Promise<{ waiting: string } | { approved: string } | "full" | "retracted">;

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export interface Options {
  /** What `safety-stack bundle` wrote, parsed or not. It excludes the next four. */
  bundle?: Uint8Array | ArrayBuffer | string | object | undefined;
  /** The keys of the configuration file. */
  settings?: Record<string, unknown> | undefined;
  /** Active besides the floor: the ids of shipped ones, or your own files. */
  constitutions?: readonly (string | ConstitutionFile)[] | undefined;
  /** The files that `settings` refer to. */
  files?: readonly ConstitutionFile[] | undefined;
  profile?: string | undefined;
  /** Call no model. For development only. */
  offline?: boolean | undefined;
  /** Where `proxy` forwards to, in place of `proxy.upstream`. */
  upstream?: string | undefined;
  /** `SAFETY_STACK_ENV`, `GUARDIAN_*`, models' keys and so on. In Node, `process.env` by default. */
  variables?: Readonly<Record<string, unknown>> | undefined;
  /** A `safety-stack serve`, which keeps whichever of records, state and reviews have no option here. */
  server?: { url: string; key: string } | undefined;
  /** Reaches models, the server and the upstream. It must honour `redirect` and `signal`. */
  fetch?: Fetch | undefined;
  /** By default the server, or else `await openLog()`. */
  audit?: Audit | AuditLog | undefined;
  /** By default the server, or else `memoryState()`. */
  state?: State | undefined;
  /** By default the server. With neither, an escalation stops and is not queued. */
  reviews?: Reviews | undefined;
  /** Hears of each failure met on the way to a decision. The text holds no content. */
  onFailure?: ((message: string) => void) | undefined;
}

const TYPES: Record<keyof Options, string[]> = {
  bundle: ["string", "object"],
  settings: ["object"],
  constitutions: ["array"],
  files: ["array"],
  profile: ["string"],
  offline: ["boolean"],
  upstream: ["string"],
  variables: ["object"],
  server: ["object"],
  fetch: ["function"],
  audit: ["function", "object"],
  state: ["function"],
  reviews: ["function"],
  onFailure: ["function"],
};

function typeOf(value: unknown): string {
  if (value instanceof Promise) return "promise";
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

/** A misspelt option would otherwise weaken the checks in silence. */
export function checkOptions(options: Options): void {
  if (typeOf(options) !== "object") throw new SetupError("the options must be an object");
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(TYPES, name)) {
      throw new SetupError(`there is no option \`${name}\`; the options are ${Object.keys(TYPES).join(", ")}`);
    }
    const types = TYPES[name as keyof Options];
    if (value !== undefined && !types.includes(typeOf(value))) {
      throw new SetupError(`the option \`${name}\` must be of type ${types.join(" or ")}, not ${typeOf(value)}`);
    }
  }
  const { bundle, settings, constitutions, files, profile, variables, server, audit } = options;
  if (bundle !== undefined && (settings ?? constitutions ?? files ?? profile) !== undefined) {
    throw new SetupError("`bundle` excludes `settings`, `constitutions`, `files` and `profile`");
  }
  if (variables && !isPlain(variables)) throw new SetupError("the option `variables` must be a plain object");
  if (settings?.server !== undefined) {
    throw new SetupError("`settings.server` is for `safety-stack serve` alone; the option `server` names one");
  }
  if (server && ![server.url, server.key].every((text) => typeof text === "string" && text.trim())) {
    throw new SetupError("the option `server` needs a `url` and a `key`");
  }
  if (typeof audit === "object" && typeof audit.append !== "function") {
    throw new SetupError("the option `audit` must be a function, or a log from `openLog`");
  }
}

/** A file that another hides, or that the JSON `references` does not name, would be left out in silence. */
export function checkFiles(files: readonly ConstitutionFile[], references: string): void {
  for (const file of files) {
    if (typeof file?.name !== "string" || typeof file.text !== "string") {
      throw new SetupError("a constitution file needs a `name` and a `text`, both strings");
    }
    const name = JSON.stringify(file.name);
    if (files.find((first) => first.name === file.name)?.text !== file.text) {
      throw new SetupError(`two constitution files have the name ${name}`);
    }
    if (!references.includes(name)) {
      throw new SetupError(`nothing refers to the file ${name}; to make it active, give it in \`constitutions\``);
    }
  }
}
