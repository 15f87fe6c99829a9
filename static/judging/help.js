// The ways out of a run: technical trouble, and withdrawal.

import { Refusal, report, request } from "./network.js";
import { $, config, memory, say, showEnding } from "./page.js";

$("open-help").onclick = () => $("help").showModal();
$("back").onclick = () => location.reload();

$("trouble").onclick = () => {
  request("trouble", {}).catch(report);
  leave("trouble", config.trouble);
};

$("withdraw").onclick = () => $("confirm").showModal();

$("erase").onclick = async () => {
  const key = memory.get(`key:${location.pathname}`) ?? location.hash.slice(1);
  try {
    const state = await request("withdraw", { key });
    $("confirm").close();
    leave(state.ending, state);
    $("open-help").hidden = true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    $("withdraw-refused").textContent = say(error.phrase ?? "withdraw_elsewhere");
  }
};

function leave(ending, wayOut) {
  showEnding(ending, wayOut);
  $("progress").hidden = $("count").hidden = true;
  // A request that the run is still waiting for must not take the code off the screen.
  document.body.dataset.left = ending;
}

addEventListener("error", (event) => report(event.message));
addEventListener("unhandledrejection", (event) => report(event.reason));
