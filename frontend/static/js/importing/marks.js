// The sentences that stand beside entries: why one cannot be used, or what another tab had there.

import { el } from "../api.js";
import { same, valueAt } from "./merge.js";

// By the object that holds the entry, so that a sentence stays with its filter when one above is deleted.
let marks = new Map();

export function setMarks({ entries, draft, clashes }) {
  marks = new Map();
  function add(path, mark) {
    const value = valueAt(entries, path);
    const whole = typeof path.at(-1) === "number";
    const [holder, key] = whole ? [value, undefined] : [valueAt(entries, path.slice(0, -1)), path.at(-1)];
    marks.set(holder, new Map(marks.get(holder)).set(key, mark));
  }
  for (const { path, theirs } of clashes ?? []) {
    if (["string", "number"].includes(typeof theirs)) add(path, { class: "clash", text: `The other tab had “${theirs}” here.` });
  }
  for (const { path, message } of draft.faults) {
    if (same(valueAt(entries, path), valueAt(draft.entries, path))) add(path, { class: "fault", text: message });
  }
}

/** The sentence about `holder[key]`, or with no key about the holder itself, tied to its control. */
export function mark(control, title, holder, key) {
  const found = marks.get(holder)?.get(key);
  if (!found) return null;
  if (found.class === "fault") control.setAttribute("aria-invalid", true);
  control.setAttribute("aria-description", found.text);
  return el("small", { class: found.class, "data-key": "mark", "data-title": title }, found.text);
}

/** The faults that are drawn within `area`, each with a way to get to its control. */
export function shownFaults(area) {
  return [...area.querySelectorAll(".fault")].map((sentence) => ({
    title: sentence.dataset.title,
    message: sentence.textContent,
    show() {
      for (let fold = sentence; (fold = fold.parentElement.closest("details")); ) fold.open = true;
      sentence.scrollIntoView({ block: "center" });
      const control = sentence.parentElement.querySelector("[aria-invalid=true]");
      (control?.querySelector("input") ?? control)?.focus({ preventScroll: true });
    },
  }));
}
