// The step that saves, downloads and applies designs.

import { api, el, showError } from "../api.js";

const byId = (id) => document.getElementById(id);

async function list() {
  const { items } = await api("/designs", { query: { limit: 200 } });
  const when = (created) => new Date(created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const isShared = (name) => items.filter((item) => item.name === name).length > 1;
  byId("saved-design").replaceChildren(
    el("option", { value: "" }, items.length ? "Choose…" : "None saved yet"),
    ...items.map(({ id, name, created }) => el("option", { value: id }, isShared(name) ? `${name} (${when(created)})` : name)),
  );
}

async function parsed(file) {
  try {
    return JSON.parse(await file.text());
  } catch {
    throw new Error(`${file.name} is not a design file. Choose one that was downloaded from this page.`);
  }
}

/** `replace` has the server change the draft's design. */
export function setUpDesigns(store, replace) {
  const box = byId("design-status");

  async function report(work, done) {
    showError(box, null);
    try {
      await work;
      if (done) Object.assign(box, { className: "notice success", role: "status", textContent: done, hidden: false });
    } catch (error) {
      box.className = "";
      showError(box, error);
    }
  }

  /** A design that lacked an entry on screen would not be the one that the user means. */
  const withWholeDesign = (task) =>
    store.whenSaved(() => {
      if (store.draft.faults.some(({ path }) => path[0] === "design")) {
        throw new Error("The design has an entry that is unfinished or cannot be used. The check lists it: settle it first.");
      }
      return task(store.draft.design);
    });

  const apply = (fetchDesign) => report(replace(async () => ({ design: await fetchDesign() })), "The design is applied.");

  byId("saved-design").addEventListener("change", ({ target }) => {
    const { value } = target;
    target.value = "";
    if (value) apply(async () => (await api(`/designs/${value}`)).design);
  });

  byId("design-file").addEventListener("change", ({ target }) => {
    const [file] = target.files;
    if (file) apply(() => parsed(file).finally(() => (target.value = "")));
  });

  byId("save-design").addEventListener("submit", (event) => {
    event.preventDefault();
    const name = event.target.elements.name.value.trim();
    const send = (design, query) => api("/designs", { json: { name, design }, query }).then(list);
    const save = (design) =>
      send(design, { reuse: true }).catch((error) => {
        if (error.status === 409 && confirm(`${error.message} Replace it?`)) return send(design, { replace: true });
        throw error;
      });
    report(name ? withWholeDesign(save) : Promise.reject(new Error("Give the design a name.")), `Saved as ${name}.`);
  });

  byId("download-design").addEventListener("click", (event) => {
    event.preventDefault();
    report(withWholeDesign(() => el("a", { href: event.target.href, download: "" }).click()));
  });

  report(list());
}
