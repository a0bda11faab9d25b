// What every page has: forms that call the API, dialogs, local times and the workers' status.

import { api, copy, el, poll, showError, url } from "./api.js";
import { localise, refresh } from "./redraw.js";

/** A form with data-changes sends only what was edited, so an older tab cannot undo a newer one's work. */
function fields(form) {
  const values = {};
  const onlyChanges = "changes" in form.dataset;
  for (const { name, type, value, defaultValue, checked, dataset } of form.elements) {
    if (!name || (onlyChanges && value === defaultValue)) continue;
    if (type === "checkbox") values[name] = checked;
    else if ("number" in dataset) values[name] = value ? Number(value) : null;
    else values[name] = value;
    if ("before" in dataset) values[`${name}_before`] = defaultValue;
  }
  return onlyChanges || Object.keys(values).length ? values : undefined;
}

/** Take away a secret that no longer works. */
function conceal(id) {
  const box = document.querySelector(`[data-secret-of="${id}"]`);
  if (!box) return;
  box.parentElement.hidden = box.parentElement.querySelectorAll("[data-secret-of]").length === 1;
  box.remove();
}

/** A secret is shown once, so each gets a box of its own, which says whose it is. */
function reveal(list, answer) {
  conceal(answer.id);
  const box = list.querySelector("template").content.firstElementChild.cloneNode(true);
  const whose = answer.username ?? answer.label ?? answer.name;
  const input = box.querySelector("input");
  box.dataset.secretOf = answer.id;
  box.querySelector("strong").textContent = whose && `For ${whose}`;
  input.value = answer.url ?? answer.token;
  list.hidden = false;
  list.prepend(box);
  input.focus();
  input.select();
}

async function follow(form, answer) {
  const { dataset } = form;
  if (dataset.reveal) {
    reveal(document.getElementById(dataset.reveal), answer);
    form.reset();
  }
  if (dataset.conceal) conceal(dataset.conceal);
  if (dataset.refresh) {
    const dialog = "closes" in dataset && form.closest("dialog");
    await refresh(...dataset.refresh.split(" "));
    if (dialog) dialog.close();
    if (dataset.done) form.append(el("p", { class: "notice success", role: "status" }, dataset.done));
  } else if (dataset.reopens) {
    // The page has to be made afresh, and the answer belongs where the question was asked.
    sessionStorage.setItem("reopen", dataset.reopens);
    location.reload();
  } else if (dataset.then) location.assign(url(dataset.then.replace("{id}", answer?.id)));
  else location.reload();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.api) return;
  event.preventDefault();
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  const [method, path] = form.dataset.api.split(" ");
  const part = "inQuery" in form.dataset ? "query" : "json";
  const content = form.enctype === "multipart/form-data" ? { body: new FormData(form) } : { [part]: fields(form) };
  const box = form.querySelector(".error") ?? form.appendChild(el("div"));
  const button = event.submitter ?? {};
  form.querySelector(":scope > .success")?.remove();
  showError(box, null);
  button.disabled = true;
  try {
    await follow(form, await api(path, { method, ...content }));
  } catch (error) {
    showError(box, error);
  } finally {
    button.disabled = false;
  }
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  if (button.dataset.opens) document.getElementById(button.dataset.opens).showModal();
  if ("closes" in button.dataset) button.closest("dialog").close();
  if ("copiesSecret" in button.dataset) copy(button.parentElement.querySelector("input").value, button);
});

localise(document);
document.getElementById(sessionStorage.getItem("reopen"))?.showModal();
sessionStorage.removeItem("reopen");

const ended = document.getElementById("sign-in-ended");
if (ended) {
  document.addEventListener("answered", ({ detail: status }) => (ended.hidden = status !== 401));
  document.addEventListener("visibilitychange", () => document.hidden || api("/me").catch(() => {}));
}

const banner = document.getElementById("service-status");
if (banner) {
  poll(
    "/status",
    ({ message, level }) => {
      banner.hidden = !message;
      banner.className = `notice ${level}`;
      if (banner.textContent !== (message ?? "")) banner.textContent = message;
      // With all well and nothing awaited, the page need not keep asking.
      return !message && !document.querySelector("[data-awaited]");
    },
    { every: 2000 },
  );
}
