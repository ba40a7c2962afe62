// Calls the service. The key travels only in a header, and is kept only for this tab.

const KEY = "safety-stack.key";

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Says `unauthorized` when the service refuses the key. */
export const service = new EventTarget();

export function hasKey(): boolean {
  return sessionStorage.getItem(KEY) !== null;
}

export function keepKey(key: string | undefined): void {
  if (key === undefined) sessionStorage.removeItem(KEY);
  else sessionStorage.setItem(KEY, key);
}

/** A POST if there is a body. Paths are relative, so that a reverse proxy may add a prefix. */
export async function call(path: string, body?: object, key = sessionStorage.getItem(KEY)): Promise<Response> {
  const headers = new Headers(key === null ? {} : { "x-safety-stack-key": key });
  if (body) headers.set("content-type", "application/json");
  const request = { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) };
  const response = await fetch(`api/v1/${path}`, request).catch(() => {
    throw new Refusal(0, "the service cannot be reached");
  });
  if (response.ok) return response;
  const failure: { message?: string } = await response.json().catch(() => ({}));
  const refusal = new Refusal(response.status, failure.message ?? `the service answered with ${response.status}`);
  if (response.status === 401 && key === sessionStorage.getItem(KEY)) {
    service.dispatchEvent(new CustomEvent("unauthorized", { detail: refusal }));
  }
  throw refusal;
}

export async function ask<Answer>(path: string, body?: object): Promise<Answer> {
  return (await call(path, body)).json();
}
