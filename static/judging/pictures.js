// Loading a trial's drawings, and making them as large as the screen allows.

import { report } from "./network.js";
import { $, say, sleep } from "./page.js";

/** @typedef {{reference: HTMLImageElement[], a: HTMLImageElement[], b: HTMLImageElement[]}} Pictures */

const LARGEST = 200;
const GAP = 12;
// What a set's card adds around its drawings; judge.css has the same numbers.
const CARD = { width: 16, height: 46 };

/** @param {string} url @param {number} index */
async function decoded(url, index) {
  for (let failures = 0; ; failures++) {
    const image = new Image();
    image.alt = say("drawing", { number: index + 1 });
    image.draggable = false;
    image.src = url;
    try {
      await image.decode();
    } catch {
      if (failures === 1) report(`A drawing did not load: ${url.slice(0, 80)}`);
      $("status").textContent = say("load_failed");
      await sleep(Math.min(4_000, 250 * 2 ** failures));
      continue;
    }
    if (failures) $("status").textContent = "";
    image.classList.toggle("coarse", image.naturalWidth < 64);
    return image;
  }
}

const loading = new WeakMap();

/** Resolves when all of a trial's drawings can be painted. @returns {Promise<Pictures>} */
export function load(trial) {
  if (!loading.has(trial)) {
    const lists = [trial.reference, trial.a, trial.b].map((urls) => Promise.all(urls.map(decoded)));
    loading.set(trial, Promise.all(lists).then(([reference, a, b]) => ({ reference, a, b })));
  }
  return loading.get(trial);
}

/** The grid that gives `count` squares the most room, with no nearly empty last row. */
function bestGrid(count, width, height) {
  let best = { columns: 1, size: 0 };
  for (let rows = count; rows >= 1; rows--) {
    const columns = Math.ceil(count / rows);
    const size = Math.floor(Math.min(width / columns, height / Math.ceil(count / columns), LARGEST));
    if (size > best.size) best = { columns, size };
  }
  return best;
}

function setGrid(element, { columns, size }) {
  element.style.setProperty("--columns", columns);
  element.style.setProperty("--size", `${size}px`);
}

/** @param {HTMLElement} strip */
export function fitReferences(strip) {
  const count = strip.childElementCount;
  const across = strip.closest("section").clientWidth - CARD.width;
  const grid = bestGrid(count, across, innerHeight * (count > 1 ? 0.2 : 0.15));
  setGrid(strip, { ...grid, size: Math.min(grid.size, 130) });
}

export function fit() {
  if ($("trial").hidden) return;
  fitReferences($("reference"));
  const count = $("side-a").querySelectorAll("img").length;
  const { clientWidth: width, clientHeight: height } = $("stage");
  const beside = bestGrid(count, (width - GAP) / 2 - CARD.width, height - CARD.height);
  const stacked = bestGrid(count, width - CARD.width, (height - GAP) / 2 - CARD.height);
  // An upright phone keeps one layout from trial to trial, unless that costs much size.
  const stack = innerWidth < innerHeight && stacked.size > 0.8 * beside.size;
  $("stage").classList.toggle("stacked", stack);
  setGrid($("stage"), stack ? stacked : beside);
}

new ResizeObserver(() => requestAnimationFrame(fit)).observe($("stage"));
