// A job's live progress. When the job ends, its outcome takes the place of the progress bar.

import { poll, showError } from "./api.js";
import { refresh } from "./redraw.js";

function watch(panel) {
  if (!panel) return;
  const bar = panel.querySelector("progress");
  const stage = panel.querySelector("[data-stage]");
  const trouble = panel.querySelector("[data-trouble]");

  async function show(job) {
    if (!panel.isConnected) return true;
    if (job.state !== "queued" && job.state !== "running") {
      await refresh("outcome", ...[...document.querySelectorAll("#table-button, #table-holder")].map(({ id }) => id));
      return !panel.isConnected;
    }
    const text = job.stage || "Waiting for its turn";
    const movedOn = stage.textContent !== text;
    if (movedOn) stage.textContent = text;
    if (job.progress) bar.value = job.progress;
    else bar.removeAttribute("value");
    const provisional = job.has_provisional_result && document.getElementById("provisional");
    if (provisional?.hidden) provisional.dispatchEvent(new Event("ready", { bubbles: true }));
    else if (!provisional && job.has_early_result && document.querySelector(movedOn ? "#early:not(:has([data-architectures]))" : "#early:empty")) await refresh("early");
    return false;
  }

  poll(panel.dataset.awaited, show, { onError: (error) => showError(trouble, error) });
}

watch(document.getElementById("job-progress"));
document.addEventListener("redrawn", ({ target }) => watch(target.querySelector("#job-progress")));
