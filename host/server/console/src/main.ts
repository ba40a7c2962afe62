import { ask, hasKey, keepKey, Refusal, service } from "./api";
import { element } from "./dom";
import { applyTheme, shell } from "./shell";
import type { Access } from "./types";
import { signIn } from "./views/sign-in";
import { failure } from "./widgets";

const session = new AbortController();

/** A fresh page keeps nothing that the last key saw. */
function signOut(): void {
  keepKey(undefined);
  location.reload();
}

async function start(): Promise<void> {
  try {
    const access = await ask<Access>("console/access");
    shell(access, signOut, session.signal);
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) return;
    const retry = failure(error, hasKey() ? signOut : start);
    document.body.replaceChildren(element("main", { className: "sign-in" }, retry));
  }
}

service.addEventListener("unauthorized", (event) => {
  if (document.querySelector(".sign-in form")) return;
  const cause = hasKey() && event instanceof CustomEvent ? event.detail : undefined;
  keepKey(undefined);
  session.abort();
  document.title = "Sign in · safety-stack";
  document.body.replaceChildren(signIn(() => location.reload(), cause));
});
applyTheme();
void start();
