// Showing one trial and collecting its answers.

import { startClock } from "./clock.js";
import { send } from "./outbox.js";
import { $, say, show } from "./page.js";
import { fit } from "./pictures.js";

// For this long after a question appears, input is the tail of the last answer.
const SETTLE_MS = 300;
const KEYS = { a: "A", b: "B", arrowleft: "A", arrowright: "B", arrowup: "A", arrowdown: "B" };
const sides = [$("side-a"), $("side-b")];

/** Takes the choice for the ask on screen. @type {((choice: string) => void) | null} */
let choose = null;

function listen(listener) {
  choose = listener;
  for (const side of sides) side.setAttribute("aria-disabled", String(!listener));
}

/** @param {import("./pictures.js").Pictures} pictures */
export async function runTrial(trial, pictures) {
  $("caption").textContent = say(`reference_${trial.task}`);
  $("reference").replaceChildren(...pictures.reference);
  sides[0].firstChild.replaceChildren(...pictures.a);
  sides[1].firstChild.replaceChildren(...pictures.b);
  $("trial").dataset.position = trial.position;
  for (const ask of trial.asks) {
    $("trial").dataset.ask = ask;
    $("ask").textContent = say(ask === "preference" ? `preference_${trial.task}` : ask);
    show("trial");
    fit();
    send({ position: trial.position, ask, ...(await answer()) });
  }
}

async function answer() {
  const readClock = startClock();
  listen(null);
  const choice = await new Promise((resolve) => setTimeout(listen, SETTLE_MS, resolve));
  listen(null);
  return { choice, ...readClock() };
}

for (const side of sides) {
  side.onclick = (event) => event.detail < 2 && choose?.(side.value);
}
addEventListener("keydown", (event) => {
  if ($("trial").hidden || document.querySelector("dialog[open]")) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // A held Enter would click the focused set again and again.
  if (event.repeat && event.key === "Enter") event.preventDefault();
  const key = event.key.toLowerCase();
  const scrolls = ["arrowup", "arrowdown"].includes(key) && !$("stage").matches(".stacked");
  if (!KEYS[key] || scrolls) return;
  event.preventDefault();
  if (!event.repeat) choose?.(KEYS[key]);
});
