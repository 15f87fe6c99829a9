// What the consent page and the run page share: words, screens and the browser's memory.

/** @typedef {{code: string, return_url: string}} WayOut */

/** @param {string} id */
export const $ = (id) => document.getElementById(id);

export const config = JSON.parse($("config").textContent);

/**
 * One of the study's phrases, with its {blanks} filled in.
 * @param {string} phrase
 * @param {Record<string, number>} [values]
 */
export function say(phrase, values = {}) {
  return config.words[phrase].replace(/\{(\w+)\}/g, (blank, name) => values[name] ?? blank);
}

/** Show one screen, and move the keyboard and screen readers to it. @param {string} id */
export function show(id) {
  if (!$(id).hidden) return;
  for (const screen of document.querySelectorAll("main > section")) screen.hidden = screen.id !== id;
  $(id).querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** @param {string} ending @param {WayOut} wayOut */
export function showEnding(ending, { code, return_url }) {
  const completed = ending === "completed";
  $("ending").querySelector("h1").textContent = say(`${ending}_title`);
  $("ending-text").textContent = completed ? "" : say(ending);
  $("debrief").hidden = !completed;
  $("code").textContent = code;
  $("code-box").hidden = !code;
  $("return").href = return_url;
  $("return").hidden = !return_url;
  $("back").hidden = !["trouble", "declined"].includes(ending);
  show("ending");
}

/** @param {EventTarget} target @param {string} type @returns {Promise<Event>} */
export const next = (target, type) =>
  new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Browsers may forbid or fill their storage. The page then works without it. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export const memory = {
  get: (key) => withStorage((storage) => JSON.parse(storage.getItem(key))),
  set: (key, value) => withStorage((storage) => storage.setItem(key, JSON.stringify(value))),
  remove: (key) => withStorage((storage) => storage.removeItem(key)),
  keys: () => withStorage(Object.keys) ?? [],
};
