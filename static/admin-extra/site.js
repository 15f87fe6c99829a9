// Copy buttons, and parts of a page that keep themselves up to date.

document.addEventListener("click", async ({ target }) => {
  const source = document.getElementById(target.dataset?.copy);
  if (!source) return;
  source.select();
  await navigator.clipboard?.writeText(source.value);
  target.textContent = navigator.clipboard ? "Copied" : "Press Ctrl+C";
});

/** `data-live` names the state that an element shows. When the state ends, the page reloads. */
async function refresh(live) {
  const response = await fetch(location.href);
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("[data-live]");
  if (fresh?.dataset.live !== live.dataset.live) location.reload();
  else if (fresh.innerHTML !== live.innerHTML) live.replaceChildren(...fresh.childNodes);
}

const live = document.querySelector("[data-live]");
while (live) {
  await new Promise((resolve) => setTimeout(resolve, live.dataset.every ?? 2000));
  if (!document.hidden && !live.querySelector(":focus-visible")) await refresh(live).catch(() => {});
}
