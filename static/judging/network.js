// Requests that outlast a lost connection or a server restart. Each is safe to send twice.

import { $, next, say, sleep } from "./page.js";

const TIMEOUT_MS = 30_000;
const LONGEST_WAIT_MS = 4_000;

/** The server understood the request and turned it down. */
export class Refusal extends Error {
  constructor({ error, phrase }) {
    super(error);
    this.phrase = phrase;
  }
}

/** POST `body`, or GET without one, until the server replies. @param {string} url */
export async function request(url, body) {
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  for (let failures = 0; ; failures++) {
    try {
      const response = await fetch(url, { ...post, signal: AbortSignal.timeout?.(TIMEOUT_MS) });
      // What a proxy or a hotel's login page sends is not our JSON, and so is no acknowledgement.
      const reply = await response.json();
      if (response.ok || (response.status < 500 && reply.error)) {
        $("status").textContent = "";
        if (response.ok) return reply;
        throw new Refusal(reply);
      }
    } catch (error) {
      if (error instanceof Refusal) throw error;
    }
    if (failures > 0) $("status").textContent = say("offline");
    const wait = Math.min(LONGEST_WAIT_MS, 250 * 2 ** failures) * (0.5 + Math.random() / 2);
    await Promise.race([sleep(wait), next(window, "online")]);
  }
}

/** Tell the researcher about an error on this page. @param {unknown} problem */
export function report(problem) {
  request("problems", { message: `${problem} (${navigator.userAgent})` }).catch(() => {});
}
