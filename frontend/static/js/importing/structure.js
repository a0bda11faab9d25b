// The step for what only some studies have: a participant table, factors, asynchronies and shared trials.

import { el } from "../api.js";
import * as ui from "./controls.js";
import { newSource, source, valuesOf, valueTitle } from "./mapping.js";
import { valueAt } from "./merge.js";
import { names } from "./names.js";

const { choices: CHOICES, any: ANY } = ui.vocabulary;

/** They belong to the table's file and not to the design, so each is sent by itself. */
function tableAnswers(answers, check, actions) {
  const set = (key) => (value) => actions.answerTable({ ...answers, [key]: value });
  const asked = (key) => answers[key]?.length || answers[key] === true || check.problems.some(({ setting }) => setting === key);
  const setNames = (name) => set("table_names")(name || null);
  const setGroups = (text) => set("table_groups")(ui.listed(text));
  return [
    asked("table_names") && ui.field("Column of names", ui.textInput(answers.table_names, setNames)),
    asked("table_groups") && ui.field("Columns whose numbers are groups", ui.textInput(answers.table_groups.join(", "), setGroups)),
    (asked("table_groups") || asked("table_is_right")) && ui.checkbox("The table is right", answers.table_is_right, set("table_is_right")),
  ].filter(Boolean);
}

function participants({ participant_table: table, table_answers: answers, check }, actions) {
  const file = el("input", { type: "file", onchange: ({ target }) => actions.setTable(target) });
  const hint = "A row for each participant, with their name. Text is a factor, and numbers are a covariate.";
  const columns = Object.entries(table ?? {}).map(([name, kind]) => `${name} (${kind})`);
  const remove = el("button", { type: "button", class: "small", onclick: actions.removeTable }, "Remove the table");
  const has = columns.length ? `It has ${columns.join(", ")}. ` : "It is not in use yet: see the check. ";
  return ui.part(
    "Participant table",
    "factors",
    table && el("p", { "data-key": "columns" }, has, remove),
    check.table && el("p", { "data-key": "matched" }, check.table.join(" ")),
    answers && tableAnswers(answers, check, actions),
    ui.field(table ? "Another file" : "File", file, hint),
  );
}

function factors({ design, mapped, check }) {
  const conditions = names(design.condition, mapped.condition);
  if (conditions.length < 2 && !Object.keys(design.factors).length) return null;
  const edit = (change) => (design.factors = Object.fromEntries(change(Object.entries(design.factors))));
  const free = (name) => name && !Object.hasOwn(design.factors, name);
  const own = Object.entries(design.factors).map(([factor, levels], index) => {
    const share = (name) => (design.share_singles = design.share_singles.map((each) => (each === factor ? name : each)).filter(Boolean));
    const rename = (name) => free(name) && edit((all) => all.with(index, [name, levels])) && share(name);
    const level = (name) => (text) => edit((all) => all.with(index, [factor, { ...levels, [name]: text }]));
    return el(
      "div",
      { class: "stack", "data-key": `factor ${index}` },
      ui.fields(
        ui.field(`Factor ${index + 1}`, ui.textInput(factor, rename)),
        conditions.map((name) => ui.field(`Its level in ${name}`, ui.textInput(valueAt(levels, [name]), level(name)))),
      ),
      el("div", {}, ui.button("Remove this factor", () => edit((all) => all.toSpliced(index, 1)) && share(null))),
    );
  });
  const add = () => edit((all) => [...all, [["A", "B", "C", "D", "E"].map((letter) => `Factor ${letter}`).find(free), {}]]);
  const now = check.factors.length ? `Now: ${check.factors.join(", ")}. ` : "";
  return ui.part(
    "Factors of the conditions",
    "factors",
    el("small", {}, `${now}A condition that joins several columns has a factor for each. Otherwise name them here.`),
    own,
    own.length < ui.vocabulary.maxFactors && el("div", {}, ui.button("Add a factor", add)),
  );
}

function onsets({ design, checked, preview, mapped }) {
  // With no columns it also says that a column named SOA is not one.
  const soa = design.soa ?? { ...newSource(), values: {}, unit: null, rt_from: "first onset" };
  const reset = () => (design.soa = Object.assign(soa, { values: {} }));
  const used = soa.columns.length > 0;
  const set = (code) => (value) => (value === null ? delete soa.values[code] : (soa.values = { ...soa.values, [code]: value }));
  const codes = (used ? (valuesOf(soa, checked.soa, mapped.soa) ?? []) : []).map((each) =>
    ui.field(valueTitle(each), ui.numberInput(valueAt(soa.values, [each.value]), set(each.value)), null, [soa.values, each.value]),
  );
  return ui.part(
    "Onset asynchrony (SOA)",
    "onsets",
    el("small", {}, "Channel 2's onset minus channel 1's. Single-target trials serve every asynchrony."),
    source(
      preview,
      soa,
      "None",
      reset,
      used && ui.choiceField("Unit of the SOA", soa, "unit", CHOICES.soa_unit),
      used && ui.choiceField("RTs run from", soa, "rt_from", CHOICES.rt_from, "On trials with both stimuli."),
    ),
    codes.length > 0 && ui.fold("The column has codes: give each one's asynchrony", el("div", { class: "codes", "data-key": "codes" }, codes)),
  );
}

function trials({ design, check }) {
  const several = Object.keys(check.rules).length > 1 || design.share_singles.length > 0;
  const text = (name) => (name === ANY ? "Share single-target trials between all conditions" : `Only between the levels of ${name}`);
  return ui.part(
    "Trials",
    "shared_trials",
    several && ui.choices("Sharing", [ANY, ...(check.factors.length > 1 ? check.factors : [])], design.share_singles, text),
    ui.fields(ui.choiceField("Split by the previous trial", design, "previous", CHOICES.previous, "The rows must be in the order of the trials.")),
  );
}

export function structure(view, actions) {
  const { design, check, participant_table: table } = view;
  const parts = [
    ...Object.keys(table ?? {}),
    ...(check.factors.length > 1 ? check.factors : []),
    design.soa?.columns.length > 0 && "SOA",
    design.share_singles.length > 0 && "shared single targets",
    design.previous && "previous trial",
  ];
  return {
    gist: parts.filter(Boolean).join(", ") || "none",
    body: [participants(view, actions), factors(view), onsets(view), trials(view)],
  };
}
