// JavaScript's values as the bytes that the engine reads.

import { messageOf } from "./errors.js";

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export type Bytes = Uint8Array<ArrayBuffer>;

export const NO_BYTES: Bytes = new Uint8Array();

export function encode(text: string): Bytes {
  return encoder.encode(text);
}

export function decode(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function hex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function randomBytes(count: number): Bytes {
  return crypto.getRandomValues(new Uint8Array(count));
}

function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** Unlike `instanceof`, it knows the bytes of another realm, such as a test runner's. */
export function asBytes(value: unknown): Uint8Array | undefined {
  if (kindOf(value) === "ArrayBuffer") return new Uint8Array(value as ArrayBuffer);
  return kindOf(value) === "Uint8Array" ? (value as Uint8Array) : undefined;
}

/** `JSON.stringify`, but it throws where that would drop content, which would then pass unread. */
export function toJson(what: string, value: unknown, indent?: number): string {
  try {
    if (value === undefined) throw new TypeError("it is undefined");
    return JSON.stringify(value, refuseLoss, indent);
  } catch (cause) {
    throw new TypeError(`${what} cannot be written as JSON: ${messageOf(cause)}`, { cause });
  }
}

function refuseLoss(name: string, value: unknown): unknown {
  if (typeof value === "string" || Number.isFinite(value)) return value;
  const kind = kindOf(value);
  if (["Array", "Boolean", "Null", "Undefined"].includes(kind) || isPlain(value)) return value;
  const type = kind === "Object" ? "an object with inherited members" : `of type ${kind}`;
  const found = typeof value === "number" ? String(value) : type;
  throw new TypeError(`${name ? JSON.stringify(name.slice(0, 40)) : "it"} is ${found}`);
}

/** Whether it is an object whose entries are all its data. A class's getters, for one, are not among them. */
export function isPlain(value: unknown): boolean {
  if (kindOf(value) !== "Object") return false;
  // The last prototype is `Object`'s own, of whichever realm.
  const parentOf = Object.getPrototypeOf;
  for (let next = parentOf(value); next && parentOf(next); next = parentOf(next)) {
    const members = Object.values(Object.getOwnPropertyDescriptors(next));
    if (members.some((member) => member.get || (member.enumerable && typeof member.value !== "function"))) return false;
  }
  return true;
}
