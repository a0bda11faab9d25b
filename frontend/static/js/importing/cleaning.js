// The step that says which trials to remove.

import { el } from "../api.js";
import * as ui from "./controls.js";

const OPERATORS = ui.pairs(ui.vocabulary.operators);
const SLOW = [["censor", "Keep as censored"], ["remove", "Remove"]];
const isComplete = ({ column, values }) => column && values.length;
const newTest = () => ({ column: "", operator: "is", values: [] });

/** The cleaning without the tests that are still being written, which the server would refuse. */
export function finished(cleaning) {
  return {
    ...cleaning,
    filters: cleaning.filters.filter(({ where }) => where.every(isComplete)),
    timeouts: { ...cleaning.timeouts, codes: cleaning.timeouts.codes.filter(isComplete) },
  };
}

export function hasUnfinished({ filters, timeouts }) {
  return ![...timeouts.codes, ...filters.flatMap(({ where }) => where)].every(isComplete);
}

function valuesControl(test, column) {
  if (column && column.distinct <= column.examples.length && test.operator.startsWith("is")) {
    return ui.choices("Values", [...new Set([...column.examples.toSorted(), ...test.values])], test.values);
  }
  const several = !/[<>]/.test(test.operator);
  const set = (text) => {
    const values = (several ? text.split(",") : [text]).map((value) => value.trim()).filter(Boolean);
    test.values = values.map((value) => (value === ui.shown("") ? "" : value));
  };
  const placeholder = several ? "values with commas between, or (empty)" : "a number";
  return ui.textInput(test.values.map(ui.shown).join(", "), set, { "aria-label": "Values", placeholder });
}

function testRow(preview, test, remove) {
  const setColumn = (column) => Object.assign(test, { column, values: [] });
  const setOperator = (operator) => Object.assign(test, { operator, values: /[<>]/.test(operator) ? [] : test.values });
  return el(
    "div",
    { class: "row test" },
    ui.columnSelect(preview, test.column, setColumn, "Choose a column…", { "aria-label": "Column" }),
    ui.select(OPERATORS, test.operator, setOperator, { "aria-label": "Comparison" }),
    valuesControl(test, ui.findColumn(preview, test.column)),
    ui.button("Delete", remove, { class: "small quiet" }),
  );
}

function filterBox(preview, filters, filter, index) {
  function remove(place) {
    filter.where.splice(place, 1);
    if (!filter.where.length) filters.splice(index, 1);
  }
  const actions = [["remove", "Remove rows where"], ["keep", "Keep only rows where"]];
  const reason = { "aria-label": "Reason", placeholder: "Reason (optional)" };
  return el(
    "div",
    { class: "filter stack", role: "group", "aria-label": `Filter ${index + 1}` },
    el(
      "div",
      { class: "row" },
      ui.select(actions, filter.action, (action) => (filter.action = action), { "aria-label": "Action" }),
      ui.textInput(filter.reason, (text) => (filter.reason = text || null), reason),
    ),
    filter.where.map((test, place) => testRow(preview, test, () => remove(place))),
    el("div", {}, ui.button("And…", () => filter.where.push(newTest()))),
  );
}

function practiceFields(preview, cleaning) {
  const { practice } = cleaning;
  const set = (trials) => (cleaning.practice = trials ? { trials, per: practice?.per ?? [ui.vocabulary.file] } : null);
  const setPer = (name) => (practice.per = name ? [name] : []);
  return ui.fields(
    ui.field("Practice trials", ui.numberInput(practice?.trials, set, { step: 1 }), "Removed from each participant's start."),
    practice && ui.field("Again at each", ui.columnSelect(preview, practice.per[0], setPer, "Only once")),
  );
}

export function cleaning({ design, preview, mapped, check }) {
  const { cleaning } = design;
  const { filters, timeouts } = cleaning;
  const number = (title, holder, name, hint) =>
    ui.field(title, ui.numberInput(holder[name], (value) => (holder[name] = value)), hint);
  const choice = (title, holder, name, choices) =>
    ui.field(title, ui.select(choices, holder[name], (value) => (holder[name] = value || null)));
  const percent = cleaning.min_accuracy && +(100 * cleaning.min_accuracy).toFixed(4);
  const floor = ui.numberInput(percent, (value) => (cleaning.min_accuracy = value && value / 100), { max: 100 });
  const named = mapped.participant.map(({ meaning }) => meaning).filter(Boolean);
  const participants = [...new Set([...named, ...cleaning.exclude_participants])];
  const removed = Object.values(check.ledger).reduce((sum, rows) => sum + rows, 0) - check.ledger.used;
  const duplicates = [["", "Choose…"], ["remove", "Remove them"], ["keep", "Keep them"]];
  const repeated = preview.files.some(({ repeats }) => repeats);
  return {
    gist: Number.isNaN(removed) ? "" : removed ? `${ui.counted(removed, "row")} not used` : "nothing removed",
    body: [
      ui.part(
        "Rows",
        filters.map((filter, index) => filterBox(preview, filters, filter, index)),
        el("div", {}, ui.button("Add a filter", () => filters.push({ action: "remove", where: [newTest()], reason: null }))),
        practiceFields(preview, cleaning),
        repeated ? ui.fields(choice("Rows that repeat another file", cleaning, "duplicates", duplicates)) : null,
      ),
      ui.part(
        "Timeouts",
        timeouts.codes.map((test, index) => testRow(preview, test, () => timeouts.codes.splice(index, 1))),
        el("div", {}, ui.button("Add a timeout code", () => timeouts.codes.push(newTest()))),
        ui.fields(
          number("Deadline (ms)", timeouts, "deadline_ms", "An RT this long or longer is a timeout."),
          choice("What to do with them", timeouts, "action", SLOW),
        ),
      ),
      ui.part(
        "RT limits",
        ui.fields(
          number("Shortest RT (ms)", cleaning, "min_rt_ms"),
          number("Longest RT (ms)", cleaning, "max_rt_ms"),
          number("Lowest percentile", cleaning, "min_percentile"),
          number("Highest percentile", cleaning, "max_percentile"),
          number("SDs from the mean", cleaning, "max_sd"),
          choice("Trials that are too slow", cleaning, "slow_trials", SLOW),
          choice("Percentiles and SDs of each", cleaning, "trim_within", ui.pairs(ui.vocabulary.trimWithin)),
        ),
      ),
      ui.part(
        "Participants",
        ui.fields(ui.field("Accuracy floor (%)", floor, "Below it, a participant's condition is removed.")),
        el("small", {}, "Exclude:"),
        ui.choices("Participants to exclude", participants, cleaning.exclude_participants),
      ),
    ],
  };
}
