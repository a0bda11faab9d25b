// The line beside Run: whether what is on screen is stored, and whether it can run.

import { el, url } from "../api.js";
import { counted } from "./controls.js";

const SIGN_IN = [401, 403];

function failed(store) {
  const { failure, unsaved, backedUp, gone } = store;
  if (gone) return [el("strong", {}, "Not saved. "), `${failure.message} `, el("a", { href: url("/") }, "Go to your analyses")];
  const signedOut = SIGN_IN.includes(failure.status);
  const cause = signedOut ? "Your sign-in has ended." : failure.status ? failure.message : "The server cannot be reached.";
  const kept = backedUp ? "Your changes are kept in this browser." : "Keep this page open, or your changes are lost.";
  const again = signedOut ? () => location.reload() : () => store.refresh();
  return [
    el("strong", {}, unsaved ? "Not saved. " : "Not up to date. "),
    `${cause} ${unsaved ? kept : ""} `,
    el("button", { type: "button", class: "small", onclick: again }, signedOut ? "Sign in again" : "Try again"),
  ];
}

export function saving(store, typing) {
  if (store.failure) return [el("span", { class: "unsaved" }, failed(store))];
  if (typing) return [el("span", {}, "Saved when you leave the field.")];
  if (store.unsaved) return [el("span", {}, "Saving…")];
  const open = store.draft.faults.length + store.draft.check.problems.length;
  const next = open ? el("a", { href: "#check-title" }, `${counted(open, "thing")} to settle first.`) : "Ready to run.";
  const until = new Date(store.draft.expires).toLocaleDateString([], { dateStyle: "medium" });
  return [el("span", {}, "All changes are saved. ", next, el("small", { class: "roomy" }, ` Kept until ${until}.`))];
}
