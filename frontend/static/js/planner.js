// The planner's form.

import { api, el, showError, url } from "./api.js";

const form = document.getElementById("plan-form");
const { pilot_id: pilot, architecture, condition, second_condition: second, group, second_group: secondGroup } = form.elements;
const LISTS = ["trials", "participants"];
const NAMES = ["architecture", "condition", "second_condition", "group", "second_group"];
const PARTS = [condition, second, group, secondGroup];
const factorOf = (name) => name.split("=")[0];

function offer(select, names, ...first) {
  select.replaceChildren(...first, ...names.map((name) => el("option", { value: name }, name)));
  if (names.includes(select.dataset.chosen)) select.value = select.dataset.chosen;
}

/** What a pilot replaces is only hidden, so it is still there if the pilot is taken away. */
function followPilot() {
  const { conditions = [], groups = [] } = JSON.parse(pilot.selectedOptions[0].dataset.choices ?? "{}");
  const blank = (text) => el("option", { value: "" }, text);
  offer(condition, conditions);
  offer(second, conditions.filter((name) => name !== condition.value), blank("None"));
  offer(group, groups, blank("Everyone"));
  offer(secondGroup, groups.filter((name) => name !== group.value && factorOf(name) === factorOf(group.value)), blank("None"));
  const has = { conditions: conditions.length, groups: groups.length, description: !pilot.value };
  for (const part of form.querySelectorAll("[data-needs]")) part.hidden = !has[part.dataset.needs];
  const own = architecture.options[0];
  own.hidden = own.disabled = !pilot.value;
  if (!pilot.value && !architecture.value) {
    architecture.value = "parallel_or";
    architecture.dataset.assumed = "yes";
  } else if (pilot.value && architecture.dataset.assumed) {
    architecture.value = "";
  }
}

/** The history entry keeps the form through a reload, and on the way back from a plan. */
function remember() {
  history.replaceState({ values: Object.fromEntries(new FormData(form)), assumed: architecture.dataset.assumed }, "");
}

function restore({ values, assumed }) {
  for (const [name, value] of Object.entries(values)) {
    const control = form.elements[name];
    if (PARTS.includes(control)) control.dataset.chosen = value;
    else control.value = value;
  }
  if (pilot.selectedIndex < 0) pilot.value = "";
  architecture.dataset.assumed = assumed ?? "";
}

function asked() {
  const { name, pilot_id, ...fields } = Object.fromEntries(new FormData(form));
  const request = {};
  for (const [field, value] of Object.entries(fields)) {
    if (LISTS.includes(field)) request[field] = (value.match(/\d+/g) ?? []).map(Number);
    else if (value) request[field] = NAMES.includes(field) ? value : Number(value);
  }
  return { name, pilot_id: pilot_id || null, request };
}

/** A request that is not valid has no duration. Submitting it says why. */
async function sayDuration() {
  const { text } = await api("/plans/duration", { json: asked().request }).catch(() => ({ text: "" }));
  document.getElementById("plan-duration").textContent = text;
}

if (history.state?.values) restore(history.state);
followPilot();
sayDuration();
form.addEventListener("change", sayDuration);

form.addEventListener("input", ({ target }) => {
  if (target === architecture) architecture.dataset.assumed = "";
  if (PARTS.includes(target)) target.dataset.chosen = target.value;
  if ([pilot, condition, group].includes(target)) followPilot();
  remember();
});

// A hidden field cannot show why it is refused.
form.addEventListener("invalid", ({ target }) => target.closest("[hidden]")?.removeAttribute("hidden"), true);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = form.querySelector("button");
  button.disabled = true;
  try {
    const { id } = await api("/plans", { json: asked() });
    location.assign(url(`/plans/${id}`));
  } catch (error) {
    showError(form.querySelector(".error"), error);
  } finally {
    button.disabled = false;
  }
});
