// How long an answer took, and how often the page lost focus meanwhile.

let focusLosses = 0;
addEventListener("blur", () => focusLosses++);

export function startClock() {
  const start = performance.now();
  focusLosses = 0;
  return () => ({ ms: Math.round(performance.now() - start), focus_losses: focusLosses });
}
