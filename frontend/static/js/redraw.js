// Redrawing parts of a page from the server. The rest stays, with its dialogs, typed text and secrets.

import { fetchPage } from "./api.js";

const latest = new Map();
const PAUSE = 1500;
const typed = { target: null, at: 0 };
document.addEventListener("input", ({ target }) => target.matches("input:not([type=checkbox]), textarea") && Object.assign(typed, { target, at: Date.now() }));

export function localise(within) {
  for (const time of within.querySelectorAll("time[datetime]")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
  return within;
}

/** Replace the elements with these ids. Each tells the document before (`leaving`) and after (`redrawn`). */
export async function refresh(...ids) {
  const turn = Symbol();
  for (const id of ids) latest.set(id, turn);
  const page = await fetchPage(location.href);
  for (const id of ids) {
    const dialog = document.getElementById(id).querySelector("dialog[open]");
    if (dialog) await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
    // Nor is a field taken away in the middle of what is being typed.
    while (document.getElementById(id).contains(typed.target) && Date.now() - typed.at < PAUSE) await new Promise((resolve) => setTimeout(resolve, 100));
    const [old, fresh] = [document.getElementById(id), page.getElementById(id)];
    // Answers may arrive out of order.
    if (!fresh || latest.get(id) !== turn) continue;
    const focused = old.contains(document.activeElement);
    old.dispatchEvent(new Event("leaving", { bubbles: true }));
    old.replaceWith(localise(fresh));
    document.title = page.title;
    if (focused) fresh.querySelector("button")?.focus({ preventScroll: true });
    fresh.dispatchEvent(new Event("redrawn", { bubbles: true }));
  }
}
