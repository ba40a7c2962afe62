import { type Effective, localUrl } from "../settings.js";

const TIMEOUT_MS = 5000;

/** Says whether Ollama is ready, and if not, what to do. It sends no text. */
export async function diagnose({ ollamaUrl, model, secondModel }: Effective): Promise<string> {
  const url = localUrl(ollamaUrl);
  // Only a POST carries the extension's origin for certain, as the checks' own calls do.
  const describe = (name: string, mode: RequestMode = "cors") => {
    const request = { method: "POST", body: JSON.stringify({ model: name }), signal: AbortSignal.timeout(TIMEOUT_MS) };
    return fetch(`${url}/api/show`, { ...request, mode, credentials: "omit" }).catch(() => undefined);
  };
  for (const name of [model, secondModel].filter(Boolean)) {
    const response = await describe(name);
    // The browser hides a refusal of the origin, but shows that something answered.
    if (!response && !(await describe(name, "no-cors"))) return `Nothing answers at ${url}. Is Ollama running?`;
    if (!response || response.status === 403)
      return "Ollama is running, but refuses this extension. Set OLLAMA_ORIGINS as above.";
    if (response.status === 404) return `Ollama lacks this model. Run: ollama pull ${name}`;
    if (!response.ok) return `${url} answered with status ${response.status}.`;
  }
  return `Ollama answers, and has ${model}.`;
}
