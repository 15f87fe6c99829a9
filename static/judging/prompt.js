// Showing one prompt of a drawing study and collecting its drawing.

import { Pad } from "../drawing/pad.js";
import { startClock } from "./clock.js";
import { send } from "./outbox.js";
import { $, next, say, show } from "./page.js";
import { fitReferences } from "./pictures.js";

const pad = new Pad($("prompt").querySelector(".pad"));
addEventListener("resize", () => fitReferences($("examples")));

/** @param {import("./pictures.js").Pictures} pictures */
export async function runPrompt(trial, pictures) {
  $("prompt").dataset.position = trial.position;
  $("prompt").querySelector("h1").textContent = say(`draw_${trial.task}`);
  $("examples").replaceChildren(...pictures.reference);
  pad.clear();
  show("prompt");
  fitReferences($("examples"));
  const readClock = startClock();
  for (;;) {
    const click = await next($("prompt").querySelector(".primary"), "click");
    if (pad.strokes.length) break;
    if (click.detail < 2) pad.say("empty");
  }
  send({ position: trial.position, ask: "drawing", choice: pad.strokes, ...readClock() });
}
