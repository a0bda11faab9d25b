// The step that asks for the RTs' unit and each condition's task.

import { el } from "../api.js";
import { histogram } from "./charts.js";
import * as ui from "./controls.js";
import { renamed } from "./names.js";

const { units: UNITS, tasks: TASKS } = ui.vocabulary;

const code = ({ task, rule }) => task ?? rule ?? "";

/** The design's own word holds until it has been checked. The check knows what `*` and a condition's name imply. */
function answerFor({ design, checked, check }, known, name) {
  const unchecked = ["tasks", "rules"].some((key) => Object.hasOwn(design[key], name) && design[key][name] !== checked[key][name]);
  const [task, rule] = ["tasks", "rules"].map((key) => (unchecked && Object.hasOwn(design[key], name) ? design[key][name] : check[key][known]));
  const byRule = TASKS.find((each) => !each.task && each.rule === (rule ?? null));
  return TASKS.find((each) => task && each.task === task && each.rule === (rule ?? each.rule)) ?? byRule;
}

function taskQuestion(design, name, chosen) {
  function set(value) {
    const answer = TASKS.find((each) => code(each) === value);
    design.tasks = { ...design.tasks, [name]: answer.task };
    design.rules = { ...design.rules, [name]: answer.rule };
  }
  const control = ui.select(TASKS.map((each) => [code(each), each.text]), code(chosen), set);
  // A phone cuts the chosen answer short.
  return ui.field(`Task in ${name}`, control, chosen.rule && el("span", { class: "narrow-only" }, chosen.text));
}

export function timing(view) {
  const { design, mapped, check } = view;
  const unit = design.unit ?? (check.groups.length ? check.unit : mapped.histogram?.unit);
  const unitName = Object.fromEntries(UNITS)[unit];
  const median = mapped.histogram && `The median of all rows is ${+mapped.histogram.median.toPrecision(4)} ${unitName ?? ""}`;
  const units = ui.select(unit ? UNITS : [["", "Choose…"], ...UNITS], unit, (value) => (design.unit = value), {
    "aria-invalid": !unit,
  });
  const answers = new Map();
  for (const known of Object.keys(check.rules)) {
    const name = renamed(design.condition, mapped.condition, known);
    answers.set(name, answerFor(view, known, name));
  }
  const asked = answers.size
    ? "The answer decides what an error means, and which cells are compared."
    : "Each condition is asked about here once the mapping is complete.";
  const stated = [...answers.values()].map((answer) => answer.task ?? answer.rule?.toUpperCase() ?? "task not stated");
  return {
    gist: [...new Set(stated), unitName].filter(Boolean).join(", "),
    body: [
      ui.part(
        "What did participants do on a trial with one target?",
        "task",
        el("small", {}, asked),
        [...answers].map(([name, answer]) => taskQuestion(design, name, answer)),
      ),
      ui.part(
        "Response times",
        "unit",
        el("div", { class: "grid" }, ui.field("Unit of the RTs", units, median), mapped.histogram && histogram(mapped.histogram, unit)),
      ),
    ],
  };
}
