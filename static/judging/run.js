// A judge's run, from the instructions to the completion code.

import "./help.js";
import { Refusal, report, request } from "./network.js";
import { resend, sent } from "./outbox.js";
import { $, config, memory, next, say, show, showEnding } from "./page.js";
import { load } from "./pictures.js";
import { runTrial } from "./trial.js";

const present = $("prompt") ? (await import("./prompt.js")).runPrompt : runTrial;
const BEGUN = `begun:${location.pathname}`;

/** Wait for `work`, saying so only if it takes long enough to notice. */
async function patiently(work, phrase) {
  const timer = setTimeout(() => showWaiting(phrase), 200);
  const result = await work.finally(() => clearTimeout(timer));
  // Whoever left stays on their ending, unless it turns out that they have completed after all.
  const stays = document.body.dataset.left && result.ending !== "completed";
  return stays ? new Promise(() => {}) : result;
}

function showWaiting(phrase) {
  $("waiting").querySelector("h1").textContent = say(phrase);
  if (!document.body.dataset.left) show("waiting");
}

/** Ask the server once it has every answer, so that its reply is up to date. */
const ask = (url, phrase) => patiently(sent().then(() => request(url)), phrase);

/** The instructions, and the quiz until it is passed. Resolves to whether the judge may go on. */
async function brief({ quiz }) {
  for (;;) {
    show("instructions");
    await next($("begin"), "click");
    if (!$("quiz") || quiz.passed) return true;
    const form = $("quiz").querySelector("form");
    form.onsubmit = (event) => event.preventDefault();
    form.reset();
    show("quiz");
    await next(form, "submit");
    const choices = [...new FormData(form).values()].map(Number);
    quiz = await patiently(request("quiz", { choices, attempt: quiz.failures }), "loading");
    if (quiz.passed || quiz.out) return quiz.passed;
    $("quiz-wrong").hidden = false;
  }
}

async function giveFeedback(counted) {
  if (!config.feedbackEvery || counted <= 0 || counted % config.feedbackEvery) return;
  const score = await ask("feedback", "saving");
  if (!score.total) return;
  $("score").textContent = say("feedback", score);
  show("feedback");
  await next($("carry-on"), "click");
}

function showProgress(position, { total, practice }) {
  Object.assign($("progress"), { hidden: false, max: total, value: position - 1 });
  $("count").textContent =
    position <= practice
      ? say("practice")
      : say("progress", { number: position - practice, total: total - practice });
}

async function runTrials(state) {
  const { trials, total, practice } = state;
  while (trials.length) {
    const trial = trials.shift();
    if (trial.asks[0] === "identification") await giveFeedback(trial.position - practice - 1);
    const pictures = await patiently(load(trial), "loading");
    trials.slice(0, 2).forEach(load);
    showProgress(trial.position, state);
    await present(trial, pictures);
  }
  $("progress").value = total;
  await giveFeedback(total - practice);
}

async function run() {
  resend();
  let state = await ask("state", "loading");
  if (state.gave_up) await request("trouble", { back: true });
  if (!state.done && !state.started && !memory.get(BEGUN)) {
    load(state.trials[0]);
    if (await brief(state)) memory.set(BEGUN, true);
    else state = await ask("state", "loading");
  }
  // Only the server says when a run is done, and only then does it release the code.
  while (!state.done) {
    await runTrials(state);
    state = await ask("state", "saving");
  }
  $("progress").hidden = $("count").hidden = true;
  $("open-help").hidden = state.ending === "withdrawn";
  $("trouble").hidden = true;
  showEnding(state.ending, state);
}

run().catch((error) => {
  if (error instanceof Refusal && error.phrase) return showWaiting(error.phrase);
  report(error);
  showEnding("trouble", config.trouble);
});
