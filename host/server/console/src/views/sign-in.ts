import { call, keepKey } from "../api";
import { box, code, element, field, fill, form, note, submit } from "../dom";
import { icon } from "../icons";
import { failure } from "../widgets";

export function signIn(done: () => unknown, cause?: unknown): HTMLElement {
  const key = element("input", { type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*", placeholder: "ssk_…" });
  const refusal = box("", cause !== undefined && failure(cause));
  async function send() {
    try {
      await call("console/access", undefined, key.value.trim());
    } catch (error) {
      return fill(refusal, failure(error));
    }
    keepKey(key.value.trim());
    done();
  }
  queueMicrotask(() => key.focus());
  const advice = note("The key stays in this tab until you close it. To see every key's decisions and review them, make one with:");
  const command = code("safety-stack keys create --scope pdp:adjudicate,safety:evaluate,audit:read,reviews:resolve");
  const title = box("brand", icon("shield"), element("h1", {}, "safety-stack"));
  return element("main", { className: "sign-in" }, form("card", send, title, field("API key", key), refusal, submit("Sign in"), advice, command));
}
