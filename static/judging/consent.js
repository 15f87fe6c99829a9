// The consent page: join, decline, or return to a run that this browser started.

import { Refusal, request } from "./network.js";
import { $, config, memory, say, show, showEnding } from "./page.js";

const RUN = `run:${config.identity}`;
const earlier = (config.resumable && memory.get(RUN)) || {};

function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// The key makes a repeated join find the same run, and later proves who may erase it.
// Without an ID, agreeing again after a run is the next person at a shared computer.
const key = (config.anonymous && earlier.url ? null : earlier.key) ?? newKey();

async function join() {
  $("agree").disabled = $("decline").disabled = true;
  memory.set(RUN, { key });
  try {
    const { url } = await request(`join${location.search}`, { consent: true, key });
    memory.set(RUN, { key, url });
    if (!memory.get(`key:${url}`)) memory.set(`key:${url}`, key);
    // Where storage is forbidden, the key travels in the fragment, which no server sees.
    location.replace(memory.get(`key:${url}`) ? url : `${url}#${key}`);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    memory.set(RUN, earlier);
    $("notice").textContent = error.phrase ? say(error.phrase) : error.message;
    $("agree").disabled = $("decline").disabled = false;
  }
}

if (earlier.url) {
  $("resume").querySelector("a").href = earlier.url;
  $("resume").hidden = false;
}
if ($("agree")) {
  $("agree").onclick = join;
  $("decline").onclick = () => showEnding("declined", config.declined);
  $("back").onclick = () => show("consent");
  $("agree").disabled = $("decline").disabled = false;
}
