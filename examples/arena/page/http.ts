import { RequestError } from "gamewire";

const timeout = 10_000;

/** Sends a request to the server that served the page. It throws the server's own words if that refuses. */
export async function ask(method: string, path: string, body?: object): Promise<Response> {
  const response = await fetch(path, {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(timeout),
  }).catch((cause: unknown) => {
    throw new Error("the server does not answer", { cause });
  });
  if (!response.ok) {
    throw new Error((await response.text()).trim());
  }
  return response;
}

/** Returns why a request failed, over HTTP or on the game's connection, as a sentence for the player. */
export function explain(error: unknown): string {
  const reason = error instanceof RequestError && error.reason;
  const text = reason || (error instanceof Error ? error.message : String(error));
  return text.charAt(0).toUpperCase() + text.slice(1).replace(/\.?$/, ".");
}
