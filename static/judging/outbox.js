// Answers stay in the browser until the server has acknowledged them, and leave in order.

import { Refusal, report, request } from "./network.js";
import { memory } from "./page.js";

/** @typedef {{position: number, ask: string, choice: string | number[][][], ms: number, focus_losses: number}} Answer */

const PREFIX = `answer:${location.pathname}:`;
let queue = Promise.resolve();
let unsent = 0;

/** @param {Answer} answer */
export function send(answer) {
  const key = `${PREFIX}${answer.position}:${answer.ask}`;
  // Another tab may hold an unsent answer to the same ask, and the first one stands.
  const first = memory.get(key) ?? answer;
  memory.set(key, first);
  unsent++;
  queue = queue.then(async () => {
    try {
      await request("answers", first);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      report(error);
    }
    memory.remove(key);
    unsent--;
  });
}

/** Resolves when every answer given so far is on the server. */
export const sent = () => queue;

/** Send what an earlier visit left behind. */
export function resend() {
  const left = memory.keys().filter((key) => key.startsWith(PREFIX));
  for (const answer of left.map(memory.get)) if (answer) send(answer);
}

addEventListener("beforeunload", (event) => {
  if (unsent && document.getElementById("status").textContent) event.preventDefault();
});
