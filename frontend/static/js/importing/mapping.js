// The steps that say what the files mean. Each gives its one-line gist and its body.

import { el } from "../api.js";
import { histogram } from "./charts.js";
import * as ui from "./controls.js";

const LEVELS = ui.pairs(ui.vocabulary.levels);
const OUTCOMES = ui.pairs(ui.vocabulary.outcomes);
const UNITS = ui.vocabulary.units;
const TASKS = ui.vocabulary.tasks;
const ONE_SESSION = " one session";
const PARTS = [
  ["", "The whole value"],
  ["^(.)", "First character"],
  ["^.(.)", "Second character"],
  ["^..(.)", "Third character"],
  ["^([^.]+)", "Before the first dot"],
  ["^([^_ -]+)", "Before the first _ or -"],
  ["^[^_ -]+[_ -]([^_ .-]+)", "After the first _ or -"],
  ["(\\d+)", "The first number"],
  ["([A-Za-z]*\\d+)", "The first ID, such as P12"],
];

const described = ({ columns }) => columns.join(" + ");

function usedColumns({ participant, condition, session, accuracy, channels, rt }) {
  return [rt, accuracy.answer, ...[participant, condition, session, accuracy, ...channels].flatMap((text) => text?.columns ?? [])];
}

export function files({ design, preview, rerun_of }, actions) {
  const excluded = design.cleaning.exclude_files;
  const used = usedColumns(design).map((name) => ui.findColumn(preview, name));
  const columns = preview.columns.slice(0, preview.head[0]?.length ?? preview.columns.length);
  const look = (index) => ({ class: used.includes(columns[index]) ? "used" : "" });
  const head = columns.map(({ name }, index) => el("th", { scope: "col", ...look(index) }, name));
  const rows = preview.head.map((row) => el("tr", {}, row.map((cell, index) => el("td", look(index), cell))));
  const about = new Map(preview.files.map((file) => [file.name, file]));

  function fileText(name) {
    const { rows, repeats } = about.get(name);
    const size = rows === null ? "not readable" : ui.counted(rows, "row");
    return `${name} (${size}${repeats ? `, repeats ${repeats}` : ""})`;
  }

  function setHeader(row) {
    design.layout.header_row = row;
    actions.guessAgain();
  }

  const more = el("input", { type: "file", multiple: true, onchange: ({ target }) => actions.addFiles(target) });
  const header = ui.numberInput(design.layout.header_row, setHeader, { step: 1, placeholder: "automatic" });
  const sheets = preview.sheets.length > 0 && [
    el("p", { class: "muted" }, "Sheets or variables to read. With none ticked, all that have the main one's columns."),
    ui.choices("Sheets", preview.sheets, design.layout.sheets),
  ];
  return {
    gist: `${ui.counted(preview.files.length, "file")}, ${ui.counted(preview.rows, "row")}`,
    body: [
      ui.scrolling("The first rows", ui.table("preview", head, rows)),
      el("small", {}, rerun_of ? "These are the columns that the analysis kept." : "The first rows. Shaded columns are mapped."),
      ui.fold("Leave files out", ui.choices("Files to leave out", [...about.keys()], excluded, fileText)),
      !rerun_of &&
        ui.fold(
          "Add files, or change how they are read",
          ui.fields(ui.field("More files", more), ui.field("Header row", header, "0 if there is none.")),
          sheets,
          el("div", {}, ui.button("Guess the mapping again", actions.guessAgain)),
        ),
    ],
  };
}

/** The controls of a part of the design that takes text from columns. `reset` forgets the old values' meanings. */
function source(preview, text, none, reset, ...extra) {
  function setColumn(index) {
    return (name) => {
      text.columns.splice(index, 1, ...(name ? [name] : []));
      if (!index) text.pattern = null;
      reset();
    };
  }

  function setPattern(pattern) {
    text.pattern = pattern || null;
    reset();
  }

  const first = ui.field("Column", ui.columnSelect(preview, text.columns[0], setColumn(0), none));
  if (!text.columns.length) return [ui.fields(first, ...extra)];
  const joined = (name, index) => ui.field("Joined with", ui.columnSelect(preview, name, setColumn(index), "Nothing"));
  const own = PARTS.some(([pattern]) => pattern === (text.pattern ?? "")) ? [] : [[text.pattern, "A pattern"]];
  return [
    ui.fields(
      first,
      text.columns.slice(1).map((name, index) => joined(name, index + 1)),
      ui.field("Part", ui.select([...PARTS, ...own], text.pattern, setPattern)),
      ...extra,
    ),
    ui.fold(
      "Join columns, or use a pattern",
      ui.fields(
        joined("", text.columns.length),
        ui.field("Pattern", ui.textInput(text.pattern, setPattern), "A regular expression; its first group is kept."),
      ),
      ui.checkbox("An empty cell repeats the one above it", text.fill, (on) => (text.fill = on)),
    ),
  ];
}

const valueTitle = ({ value, rows }) => [ui.shown(value), " ", el("small", {}, ui.counted(rows, "row"))];

/** A choice of meaning for each value. Choosing one writes down all that are shown, so none changes unseen. */
function meanings(text, values, choices) {
  if (!text.columns.length) return null;
  if (!values.length) return el("p", { class: "muted" }, "There are too many values to list. Choose a part of them.");
  const known = values.filter(({ meaning }) => meaning).map(({ value, meaning }) => [value, meaning]);
  const all = [["", "Choose…"], ...choices, ["remove", "remove these rows"]];
  const controls = values.map((each) => {
    function set(meaning) {
      text.values = { ...Object.fromEntries(known), ...text.values, [each.value]: meaning };
      if (!meaning) delete text.values[each.value];
    }
    const meaning = Object.hasOwn(text.values, each.value) ? text.values[each.value] : each.meaning;
    return ui.field(valueTitle(each), ui.select(all, meaning, set, { "aria-invalid": !meaning }));
  });
  return el("div", { class: "codes" }, controls);
}

function label(title, preview, text, values) {
  const name = ui.field("Name", ui.textInput(text.name, (value) => (text.name = value)));
  const renames = values.map((each) => {
    const set = (value) => (text.values = { ...text.values, [each.value]: value || each.value });
    return ui.field(valueTitle(each), ui.textInput(each.meaning, set));
  });
  const names = [...new Set(values.map(({ meaning }) => ui.shown(meaning)))];
  const found = `${names.slice(0, 8).join(", ")}${names.length > 8 ? ` and ${names.length - 8} more` : ""}`;
  return ui.part(
    title,
    source(preview, text, "None: there is only one", () => (text.values = {}), text.columns.length ? null : name),
    values.length ? ui.fold(`Found: ${found}. Rename or merge`, el("div", { class: "codes" }, renames)) : null,
  );
}

function sessions(design, preview) {
  const { session } = design;
  const chosen = session && (session.columns[0] ?? ONE_SESSION);
  const set = (name) => (design.session = name ? { columns: name === ONE_SESSION ? [] : [name] } : null);
  const columns = ui.columnSelect(preview, session?.columns[0], set, "A Session column, or else each file");
  columns.append(el("option", { value: ONE_SESSION }, "None: there is only one"));
  columns.value = chosen === ONE_SESSION ? chosen : columns.value;
  return ui.part("Session", ui.fields(ui.field("Column", columns, "People speed up with practice, which is allowed for.")));
}

export function columns({ design, preview, mapped }) {
  const { participant, condition, accuracy } = design;
  const rt = ui.columnSelect(preview, design.rt, (name) => (design.rt = name), "Choose…", { "aria-invalid": !design.rt });
  const setAnswer = (name) => Object.assign(accuracy, { answer: name || null, values: {} });
  const answer = ui.field("Compare with", ui.columnSelect(preview, accuracy.answer, setAnswer, "Nothing: it is the accuracy"));
  const roles = [described(participant), described(condition), design.rt, described(accuracy) || "no accuracy"];
  return {
    gist: roles.filter(Boolean).join(", "),
    body: [
      label("Participant", preview, participant, mapped.participant),
      label("Condition", preview, condition, mapped.condition),
      sessions(design, preview),
      ui.part("Response time", ui.fields(ui.field("Column", rt))),
      ui.part(
        "Accuracy",
        source(preview, accuracy, "None: all are correct", () => (accuracy.values = {}), accuracy.columns.length ? answer : null),
        meanings(accuracy, mapped.accuracy, OUTCOMES),
      ),
    ],
  };
}

export function channels({ design, preview, mapped }, actions) {
  const parts = design.channels.map((channel, index) => {
    const values = mapped.channels[index] ?? [];
    const [picker, ...rest] = source(preview, channel, "Choose…", () => actions.guessLevels(channel));
    const other = ui.select([["", "Ask me"], ...LEVELS], channel.other, (level) => {
      const known = values.filter(({ meaning }) => meaning && !channel.other).map((each) => [each.value, each.meaning]);
      Object.assign(channel, { other: level || null, values: { ...Object.fromEntries(known), ...channel.values } });
    });
    const remove = ui.button("Remove this channel", () => design.channels.splice(index, 1));
    if (channel.columns.length) picker.append(ui.field("Any other value", other));
    return ui.part(
      `Channel ${index + 1}`,
      picker,
      meanings(channel, values, LEVELS),
      rest,
      design.channels.length > 2 ? el("div", {}, remove) : null,
    );
  });
  const add = () => design.channels.push({ columns: [], pattern: null, fill: false, values: {}, other: null });
  return {
    gist: design.channels.map((channel) => described(channel) || "not mapped").join(", "),
    body: [
      el("p", { class: "muted" }, "High salience is the level that is processed faster. With one level of target, choose high."),
      parts,
      design.channels.length < ui.vocabulary.maxChannels && el("div", {}, ui.button("Add a channel", add)),
    ],
  };
}

function taskQuestion(design, check, name) {
  const [task, rule] = ["tasks", "rules"].map((key) => (Object.hasOwn(design[key], name) ? design : check)[key][name]);
  const chosen = TASKS.find((each) => (rule === "stst" || !task ? !each.task && each.rule === rule : each.task === task));

  function set(value) {
    const answer = TASKS.find((each) => (each.task ?? each.rule ?? "") === value);
    design.tasks = { ...design.tasks, [name]: answer.task };
    design.rules = { ...design.rules, [name]: answer.rule };
  }

  const answers = TASKS.map((each) => [each.task ?? each.rule ?? "", each.text]);
  return ui.field(
    `Task in ${name}: what did participants do on a trial with one target?`,
    ui.select(answers, chosen.task ?? chosen.rule, set),
    "The answer decides what an error means, and which cells are compared.",
  );
}

export function timing({ design, mapped, check }) {
  const unit = design.unit ?? mapped.histogram?.unit;
  const unitName = Object.fromEntries(UNITS)[unit];
  const median = mapped.histogram && `The median of all rows is ${+mapped.histogram.median.toPrecision(4)} ${unitName ?? ""}`;
  const units = ui.select(unit ? UNITS : [["", "Choose…"], ...UNITS], unit, (value) => (design.unit = value), {
    "aria-invalid": !unit,
  });
  const rules = Object.keys(check.rules).map((name) => taskQuestion(design, check, name));
  const pending = el("small", {}, "Each condition's task is asked for here once the mapping is complete.");
  const controls = el("div", { class: "stack" }, ui.field("Unit of the RTs", units, median), rules.length ? rules : pending);
  return {
    gist: unitName ?? "",
    body: [el("div", { class: "grid" }, controls, mapped.histogram && histogram(mapped.histogram, unit))],
  };
}
