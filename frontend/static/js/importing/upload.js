// The upload page: chosen or dropped files go straight into a draft.

import { api, showError, upload, url } from "../api.js";
import { forgetExpired } from "./backup.js";

const card = document.getElementById("upload");
const [drop, input, sending, refusal] = [".drop", "input[type=file]", "#sending", "#refusal"].map((selector) =>
  card.querySelector(selector),
);

function requireWithinLimits(files) {
  const [bytes, count] = [Number(card.dataset.bytes), Number(card.dataset.files)];
  if (files.length > count) throw new Error(`The limit is ${count} files. Analyse the study in parts.`);
  if (files.reduce((sum, file) => sum + file.size, 0) > bytes) {
    throw new Error(`The limit is ${bytes / 1e6} MB an upload. A zip of the files may be small enough.`);
  }
}

function showProgress(share) {
  const bar = sending.querySelector("progress");
  sending.hidden = false;
  sending.querySelector("p").textContent = share < 1 ? "Uploading…" : "Reading the files…";
  if (share < 1) bar.value = share;
  else bar.removeAttribute("value");
}

async function send(files) {
  if (!files.length || !sending.hidden) return;
  showError(refusal, null);
  try {
    requireWithinLimits(files);
    showProgress(0);
    const form = new FormData();
    for (const file of files) form.append("files", file);
    const saved = document.getElementById("saved-design")?.value;
    if (saved) form.append("design", JSON.stringify((await api(`/designs/${saved}`)).design));
    const draft = await upload("/drafts", form, showProgress);
    location.assign(url(`/import/${draft.id}`));
  } catch (error) {
    showError(refusal, error);
    sending.hidden = true;
  }
  input.value = "";
}

input.addEventListener("change", () => send([...input.files]));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
for (const type of ["dragover", "dragleave", "drop"]) {
  drop.addEventListener(type, (event) => {
    event.preventDefault();
    drop.classList.toggle("over", type === "dragover");
    if (type === "drop") send([...event.dataTransfer.files]);
  });
}
send([...input.files]);
forgetExpired();
