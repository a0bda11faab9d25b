// The steps that say what the columns mean. Each gives its one-line gist and its body.

import { el } from "../api.js";
import * as ui from "./controls.js";
import { sameSource } from "./merge.js";
import { nameOf, names, rename } from "./names.js";
import { isRelevant } from "./suggestions.js";

const LEVELS = ui.pairs(ui.vocabulary.levels);
const OUTCOMES = ui.pairs(ui.vocabulary.outcomes);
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

export const newSource = () => ({ columns: [], pattern: null, fill: false });
const described = ({ columns }) => columns.join(" + ");

/**
 * The controls of a part of the design that takes text from columns. `reset` forgets the old values' meanings.
 * `none` is what choosing no column means, or else a picker to use for the first column.
 */
export function source(preview, text, none, reset, ...extra) {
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

  // Without a reset, so that a slip in a pattern does not cost the names and levels that were entered.
  const typePattern = (pattern) => (text.pattern = pattern || null);

  const first = ui.field("Column", none instanceof Node ? none : ui.columnSelect(preview, text.columns[0], setColumn(0), none));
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
        ui.field("Pattern", ui.textInput(text.pattern, typePattern), "A regular expression; its first group is kept.", [text, "pattern"]),
      ),
      ui.checkbox("An empty cell repeats the one above it", text.fill, (on) => (text.fill = on)),
    ),
  ];
}

export const valueTitle = ({ value, rows }) => [ui.shown(value), " ", el("small", {}, ui.counted(rows, "row"))];

/** The values that the server found, or null while they are still those of another column. */
export const valuesOf = (text, checked, values) => (checked && sameSource(text, checked) ? values : null);

/** A choice of meaning for each value. Choosing one writes down all that are shown, so none changes unseen. */
function meanings(text, values, choices) {
  if (!text.columns.length) return null;
  if (!values) return el("p", { class: "muted" }, "The values are listed once they have been read in this way.");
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
  return el("div", { class: "codes", "data-key": "codes" }, controls);
}

function label(title, { design, checked, preview, mapped }, role) {
  const text = design[role];
  const values = valuesOf(text, checked[role], mapped[role]) ?? [];
  const setName = (name) => name && rename(design, role, values, null, name);
  const name = ui.field("Name", ui.textInput(text.name, setName), null, [text, "name"]);
  const renames = values.map((each) => {
    const set = (name) => rename(design, role, values, each.value, name || each.value);
    return ui.field(valueTitle(each), ui.textInput(nameOf(text, each.value), set), null, [text.values, each.value]);
  });
  const all = names(text, values);
  const found = `${all.slice(0, 8).join(", ")}${all.length > 8 ? ` and ${all.length - 8} more` : ""}`;
  const listed = text.columns.length > 0 && values.length > 0;
  return ui.part(
    title,
    "mapping",
    source(preview, text, "None: there is only one", () => (text.values = {}), text.columns.length ? null : name),
    listed && ui.fold(`Found: ${found}. Rename or merge`, el("div", { class: "codes", "data-key": "codes" }, renames)),
  );
}

/** Unlike the other parts it may be left unsaid, and then each of a participant's files is a session. */
function sessions({ design, preview }) {
  const { session } = design;
  const set = (name) => (design.session = name ? { ...newSource(), columns: name === ONE_SESSION ? [] : [name] } : null);
  const picker = ui.columnSelect(preview, session?.columns[0], set, "Automatic");
  picker.options[0].after(el("option", { value: ONE_SESSION }, "None: there is only one"));
  if (session && !session.columns.length) picker.value = ONE_SESSION;
  const why = el("small", {}, "People speed up with practice, which is allowed for. Automatic takes a column named Session, or else each file.");
  return ui.part("Session", "sessions", why, source(preview, session ?? newSource(), picker, () => {}));
}

function responseTime(view) {
  const { design, preview } = view;
  const rt = ui.columnSelect(preview, design.rt, (name) => (design.rt = name), "Choose…", { "aria-invalid": !design.rt });
  const start = ui.columnSelect(preview, design.rt_start, (name) => (design.rt_start = name || null), "Nothing: it is the RT");
  const listed = isRelevant(view, "rt_pick");
  return ui.part(
    "Response time",
    "mapping",
    ui.fields(
      ui.field("Column", rt),
      ui.field("Minus", start, "If the column is a clock's reading, the one at the stimulus."),
      listed && ui.choiceField("Of several in a cell", design, "rt_pick", ui.vocabulary.choices.rt_pick),
    ),
  );
}

export function columns(view) {
  const { design, checked, preview, mapped } = view;
  const { participant, condition, accuracy } = design;
  const setAnswer = (name) => Object.assign(accuracy, { answer: name || null, values: {} });
  const answer = ui.field("Compare with", ui.columnSelect(preview, accuracy.answer, setAnswer, "Nothing: it is the accuracy"));
  const roles = [described(participant), described(condition), [design.rt, design.rt_start].filter(Boolean).join(" − "), described(accuracy) || "no accuracy"];
  return {
    gist: roles.filter(Boolean).join(", "),
    body: [
      label("Participant", view, "participant"),
      label("Condition", view, "condition"),
      sessions(view),
      responseTime(view),
      ui.part(
        "Accuracy",
        "mapping",
        source(preview, accuracy, "None: all are correct", () => (accuracy.values = {}), accuracy.columns.length ? answer : null),
        meanings(accuracy, valuesOf(accuracy, checked.accuracy, mapped.accuracy), OUTCOMES),
      ),
    ],
  };
}

/** What the lab calls a channel and its saliences. */
function words(design, index) {
  const filled = (list, blank) => design.channels.map((_, place) => list[place] ?? blank());
  const setName = (name) => ((design.channel_names = filled(design.channel_names, String))[index] = name);
  const input = (value, set, placeholder) => ui.textInput(value, set, { placeholder, maxLength: 40 });
  const levels = ["high", "low"].map((level) => {
    const set = (name) => ((design.level_names = filled(design.level_names, Object))[index][level] = name);
    return ui.field(`Word for ${level}`, input(design.level_names[index]?.[level], set, level));
  });
  return ui.fields(ui.field("Called", input(design.channel_names[index], setName, `channel ${index + 1}`), "Such as visual, for the text and figures."), levels);
}

export function channels({ design, checked, preview, mapped }) {
  const parts = design.channels.map((channel, index) => {
    const values = valuesOf(channel, checked.channels[index], mapped.channels[index]);
    // The server guesses the levels of a new column.
    const [picker, ...rest] = source(preview, channel, "Choose…", () => (channel.values = {}));
    const other = ui.select([["", "Ask me"], ...LEVELS], channel.other, (level) => {
      const known = (values ?? []).filter(({ meaning }) => meaning && !channel.other).map((each) => [each.value, each.meaning]);
      Object.assign(channel, { other: level || null, values: { ...Object.fromEntries(known), ...channel.values } });
    });
    const remove = ui.button("Remove this channel", () => {
      for (const list of [design.channels, design.channel_names, design.level_names]) list.splice(index, 1);
    });
    if (channel.columns.length) picker.append(ui.field("Any other value", other));
    return ui.part(
      `Channel ${index + 1}`,
      "channels",
      picker,
      meanings(channel, values, LEVELS),
      rest,
      words(design, index),
      design.channels.length > 2 ? el("div", {}, remove) : null,
    );
  });
  const add = () => design.channels.push({ ...newSource(), values: {}, other: null });
  return {
    gist: design.channels.map((channel) => described(channel) || "not mapped").join(", "),
    body: [
      el("p", { class: "muted" }, "High salience is the level that is processed faster. With one level of target, choose high."),
      parts,
      design.channels.length < ui.vocabulary.maxChannels && el("div", {}, ui.button("Add a channel", add)),
    ],
  };
}
