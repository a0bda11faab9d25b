// The step that shows the files, and says how they are read.

import { el } from "../api.js";
import * as ui from "./controls.js";
import { help } from "./help.js";

const NO_ROWS = "No trials could be read. If these are text files in another alphabet, choose their encoding below.";

function usedColumns({ participant, condition, session, soa, accuracy, channels, rt, rt_start }) {
  return [rt, rt_start, accuracy?.answer, ...[participant, condition, session, soa, accuracy, ...channels].flatMap((text) => text?.columns ?? [])];
}

function firstRows({ design, preview, rerun_of }) {
  const used = usedColumns(design).map((name) => ui.findColumn(preview, name));
  const columns = preview.columns.slice(0, preview.head[0]?.length ?? preview.columns.length);
  const look = (index) => ({ class: used.includes(columns[index]) ? "used" : "" });
  const head = columns.map(({ name }, index) => el("th", { scope: "col", ...look(index) }, name));
  const rows = preview.head.map((row) => el("tr", {}, row.map((cell, index) => el("td", look(index), cell))));
  return [
    ui.scrolling("The first rows", ui.table("preview", head, rows)),
    el("small", {}, rerun_of ? "These are the columns that the analysis kept." : "The first rows. Shaded columns are mapped.", help("formats")),
  ];
}

function leavingOut({ design, preview }) {
  const excluded = design.cleaning.exclude_files;
  const about = new Map(preview.files.map((file) => [file.name, file]));

  function text(name) {
    if (!about.has(name)) return `Any file named ${name}`;
    const { rows, repeats } = about.get(name);
    const size = rows === null ? "not readable" : ui.counted(rows, "row");
    return `${name} (${size}${repeats ? `, repeats ${repeats}` : ""})`;
  }

  return ui.fold("Leave files out", ui.choices("Files to leave out", [...about.keys()], excluded, text));
}

/** Until the layout's entries are usable no file is read, so the columns that were last seen are kept. */
let written = { columns: [] };

function shape({ design: { layout }, preview }) {
  if (preview.rows) written = { columns: preview.columns.filter(({ name }) => !name.startsWith("(")) };
  const names = written.columns.map(({ name }) => name);
  const { events } = layout;

  function set(kind) {
    const column = written.columns.find(({ examples }) => examples.some(isNaN))?.name ?? names[0];
    layout.events = kind === "events" ? { column, responses: [], time: names[0], ignore: [] } : null;
    layout.stack = kind === "stack" ? [...names] : [];
  }

  const kinds = [["", "A row for each trial"], ["stack", "A column of RTs for each cell"], ["events", "A row for each stimulus and response"]];
  const values = (events && ui.findColumn(written, events.column)?.examples) ?? [];
  const listed = (title, options, list) => [el("p", { class: "muted" }, title), ui.choices(title, options, list)];
  return ui.part(
    "Layout",
    "shapes",
    ui.fields(
      ui.field("The files have", ui.select(kinds, events ? "events" : layout.stack.length ? "stack" : "", set)),
      events && ui.field("What a row is", ui.columnSelect(written, events.column, (column) => Object.assign(events, { column, responses: [], ignore: [] }))),
      events && ui.field("Its time", ui.columnSelect(written, events.time, (name) => (events.time = name))),
    ),
    layout.stack.length > 0 && listed("Columns of RTs", names, layout.stack),
    events && listed("Rows that are responses", values, events.responses),
    events && listed("Rows that are neither a stimulus nor a response", values, events.ignore),
  );
}

function reading({ design: { layout }, preview }, actions) {
  const more = el("input", { type: "file", multiple: true, onchange: ({ target }) => actions.addFiles(target) });
  const names = ui.textInput(layout.names.join(", "), (text) => (layout.names = ui.listed(text)));
  const { encoding } = ui.vocabulary.choices;
  const own = encoding.some(([name]) => name === (layout.encoding ?? "")) ? [] : ui.pairs([layout.encoding]);
  const fold = ui.fold(
    "Add files, or change how they are read",
    ui.fields(
      ui.choiceField("Encoding", layout, "encoding", [...encoding, ...own], "If a file is not read, or its letters look wrong."),
      ui.numberField("Header row", layout, "header_row", "0 if there is none.", { placeholder: "automatic" }),
      layout.names.length > 0 && ui.field("Column names", names, "For files with no header, with commas between."),
    ),
    preview.sheets.length + layout.sheets.length > 0 && [
      el("p", { class: "muted" }, "Sheets or variables to read. With none ticked, all that have the main one's columns."),
      ui.choices("Sheets", preview.sheets, layout.sheets),
    ],
    ui.field("More files", more),
    preview.rows > 0 && el("div", {}, el("button", { type: "button", class: "small", onclick: actions.guessAgain }, "Guess the mapping again")),
  );
  fold.open = !preview.rows;
  return fold;
}

export function files(view, actions) {
  const { preview, rerun_of } = view;
  return {
    gist: `${ui.counted(preview.files.length, "file")}, ${ui.counted(preview.rows, "row")}`,
    body: [preview.rows > 0 ? firstRows(view) : el("p", {}, NO_ROWS, help("formats")), !rerun_of && shape(view), leavingOut(view), !rerun_of && reading(view, actions)],
  };
}
