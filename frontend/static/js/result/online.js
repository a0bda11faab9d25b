// A result whose parts come from the server.

import { ApiError, api, el, showError, url } from "../api.js";
import { placeIn, returningTo } from "./place.js";
import { discard } from "./plots.js";
import { startView } from "./view.js";

function locate(address, element, query = []) {
  const [path, fixed] = address.split("?");
  const own = new URLSearchParams(fixed);
  return [element.closest("[data-base]").dataset.base + path, new URLSearchParams([...own, ...[...query].filter(([name]) => !own.has(name))])];
}

function link(address, element, query) {
  const [path, parameters] = locate(address, element, query);
  return url(`/api/v1${path}`, parameters);
}

function load(address, query, element) {
  const [path, parameters] = locate(`page/${address}`, element, query);
  return api(path, { query: parameters });
}

/** Fetched rather than followed, so that a refusal appears in the dialog. */
async function save(address) {
  const response = await fetch(address).catch(() => null);
  if (!response?.ok) throw new ApiError(response?.status ?? 0, (await response?.text()) ?? "");
  const disposition = response.headers.get("Content-Disposition");
  const download = decodeURIComponent(disposition.split("UTF-8''")[1] ?? disposition.split('"')[1]);
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function print(address, query, element) {
  const dialog = document.getElementById("print-dialog");
  const form = dialog.querySelector("form");
  const box = form.querySelector(".error");
  showError(box, null);
  form.onsubmit = async (event) => {
    if (event.submitter.value !== "save") return;
    event.preventDefault();
    event.submitter.disabled = true;
    const paper = [...new FormData(form)].filter(([, value]) => value);
    try {
      await save(link(address.replace("plots/", "figures/"), element, [...query, ...paper]));
      dialog.close();
    } catch (error) {
      showError(box, error);
    } finally {
      event.submitter.disabled = false;
    }
  };
  dialog.showModal();
}

/** The reader's place in the result that has just been taken away. */
let place = null;

// The browser would restore the scroll before the parts have come, when the page is still short.
const PLACE = `place ${location.pathname}`;
if (performance.getEntriesByType("navigation")[0]?.type === "reload" && sessionStorage.getItem(PLACE)) {
  place = returningTo(JSON.parse(sessionStorage.getItem(PLACE)));
}
sessionStorage.removeItem(PLACE);
addEventListener("pagehide", () => {
  const shown = document.querySelector("[data-base]:has(.result-bar)");
  if (!shown) return;
  sessionStorage.setItem(PLACE, JSON.stringify(placeIn(shown)));
});

function show(root, source) {
  startView(root, { load, link, lay: place?.lay, ...source });
  place?.scroll(root);
  place = null;
}

async function showProvisional(section) {
  const root = section.querySelector("[data-base]");
  section.hidden = false;
  document.getElementById("early").hidden = true;
  const shell = await load("shell", [], root).catch((error) => ({ error }));
  if (!root.isConnected) return;
  if (shell.error) return showError(root, shell.error);
  root.innerHTML = shell.html;
  show(root, {});
}

function start(within) {
  const [result, provisional] = ["#result", "#provisional:not([hidden])"].map((selector) => within.querySelector(selector));
  if (result) show(result, { print });
  else if (provisional) showProvisional(provisional);
}

start(document);
document.addEventListener("ready", ({ target }) => showProvisional(target));
document.addEventListener("leaving", ({ target }) => {
  const shown = target.querySelector("[data-base]:has(.result-bar)");
  if (shown) place = returningTo(placeIn(shown));
  discard(target);
});
document.addEventListener("redrawn", ({ target }) => start(target));
