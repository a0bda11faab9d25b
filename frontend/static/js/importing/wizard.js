// The import page: draws the store's entries and the check of them, and runs the analysis.

import { api, el, showError, upload, url } from "../api.js";
import * as check from "./check.js";
import { cleaning } from "./cleaning.js";
import * as ui from "./controls.js";
import { setUpDesigns } from "./designs.js";
import { files } from "./files.js";
import { channels, columns } from "./mapping.js";
import { setMarks, shownFaults } from "./marks.js";
import { settings } from "./options.js";
import { redraw } from "./redraw.js";
import { saving } from "./saving.js";
import { Store } from "./store.js";
import { structure } from "./structure.js";
import { timing } from "./timing.js";
import { finishTyping, pressEnded, typingIn, watch } from "./typing.js";
import { previewVerdicts } from "./verdicts.js";

const STEPS = { files, columns, channels, timing, structure, cleaning, settings };
const byId = (id) => document.getElementById(id);
const [wizard, refusal, runButton] = ["wizard", "refusal", "run"].map(byId);

const store = new Store(wizard.dataset.draft, {
  draft: draw,
  status: drawStatus,
  async calm(replacing) {
    await pressEnded();
    if (replacing) finishTyping();
  },
});

const followVerdicts = previewVerdicts(store, (draft) => isReady(draft));

/** The server's account of the files, with the entries as they are on screen. */
const view = () => ({ ...store.draft, ...store.entries, checked: store.draft.design });

/** Have the server put another design in place of the one on screen. The check then offers to undo that. */
async function replace(changes) {
  let before;
  await store.request(async () => {
    before = structuredClone(store.entries.design);
    const json = { ...(await changes()), revision: store.draft.revision };
    return api(store.path, { method: "PATCH", json, query: { group: store.group } });
  });
  const undo = () => (store.entries.design = before);
  redraw(byId("undo"), [el("div", { class: "notice" }, el("p", {}, "The earlier mapping has been replaced."), ui.button("Undo", undo))]);
}

function refusedIn(id, work) {
  showError(byId(id), null);
  work.catch((error) => showError(byId(id), error));
}

const inFilesStep = (work) => refusedIn("file-refusal", work);
const changeTable = (request) => refusedIn("table-refusal", store.request(() => api(`${store.path}/participant-table`, request)));

const actions = {
  guessAgain: () => inFilesStep(replace(() => ({ guess: true }))),
  addFiles(input) {
    const form = new FormData();
    for (const file of input.files) form.append("files", file);
    input.value = "";
    inFilesStep(store.request(() => upload(`${store.path}/files`, form)));
  },
  setTable(input) {
    const body = new FormData();
    if (!input.files.length) return;
    body.append("participant_table", input.files[0]);
    input.value = "";
    changeTable({ method: "PUT", body });
  },
  answerTable: (json) => changeTable({ method: "PATCH", json }),
  removeTable: () => changeTable({ method: "DELETE" }),
  showGroup(index) {
    store.group = index;
    store.refresh();
  },
};

function drawEntries() {
  const shown = view();
  for (const [id, step] of Object.entries(STEPS)) {
    byId(id).hidden = id !== "files" && !shown.preview.rows;
    if (byId(id).hidden) continue;
    const { gist, body } = step(shown, actions);
    byId(id).querySelector("[data-gist]").textContent = gist;
    redraw(byId(id).querySelector("[data-body]"), body);
  }
  const name = ui.textInput(shown.name, (text) => (store.entries.name = text || shown.name));
  redraw(byId("name"), [ui.field("Name of the analysis", name, null, [store.entries, "name"])]);
}

function drawStatus() {
  wizard.ariaBusy = String(store.waiting > 0);
  if (!store.draft) return;
  wizard.classList.toggle("stale", store.unsaved && store.failure !== null);
  redraw(byId("saving"), saving(store, typingIn() !== null));
  followVerdicts();
}

function draw() {
  setMarks(store);
  drawEntries();
  const shown = view();
  redraw(byId("status"), check.status(shown, shownFaults(wizard), store));
  redraw(byId("account"), check.account(shown));
  redraw(byId("cells"), check.cells(shown, actions));
  drawStatus();
}

watch(wizard, drawStatus);

wizard.addEventListener("change", ({ target }) => {
  if (target.closest("#design") || target.type === "file") return;
  showError(refusal, null);
  redraw(byId("undo"), []);
  store.edited();
  drawEntries();
});

const isReady = ({ faults, check }) => !faults.length && !check.problems.length;

async function run(seen) {
  if (store.clashes !== seen) throw new Error("This import has just been changed in another tab. Look it over, and run it then.");
  if (!isReady(store.draft)) throw new Error("The analysis can run once all that the check lists is settled.");
  const analysis = await api(`${store.path}/confirm`, { json: { revision: store.draft.revision } });
  location.replace(url(`/analyses/${analysis.id}`));
}

/** An edit that was made after Run would be on screen and not in the analysis. */
const freeze = (frozen) => (runButton.disabled = wizard.querySelector(".editing").inert = frozen);

runButton.addEventListener("click", async () => {
  finishTyping();
  showError(refusal, null);
  freeze(true);
  const seen = store.clashes;
  try {
    await store.whenSaved(() => run(seen));
  } catch (error) {
    freeze(false);
    runButton.focus();
    if (error === store.failure) return;
    showError(refusal, error);
    const [fault] = shownFaults(wizard);
    if (error.status) store.refresh();
    else if (fault) fault.show();
    else byId("status").scrollIntoView({ block: "nearest" });
  }
});

addEventListener("beforeunload", (event) => {
  finishTyping();
  if (store.unsaved && !store.backedUp) event.preventDefault();
});

// A page that comes back from the browser's cache would show entries that another has since taken over.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

try {
  await store.open();
  const { check, standard, rerun_of } = store.draft;
  const settled = !check.problems.length && (standard || rerun_of);
  const usual = rerun_of ? ["cleaning", "settings"] : ["timing"];
  for (const id of settled ? usual : Object.keys(STEPS).filter((id) => !["structure", "settings"].includes(id))) byId(id).open = true;
  for (const fold of wizard.querySelectorAll("details:has(.fault)")) fold.open = true;
  [wizard.hidden, byId("loading").hidden] = [false, true];
  setUpDesigns(store, replace);
} catch (error) {
  showError(byId("loading"), error);
}
