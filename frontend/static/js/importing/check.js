// The check before fitting: problems, where each row went, and what each participant has.

import { el, showError } from "../api.js";
import { survivors, swatch } from "./charts.js";
import { count, counted, button, fold, scrolling, table, vocabulary } from "./controls.js";
import { help } from "./help.js";
import { names } from "./names.js";
import { followed } from "./suggestions.js";

const MOST_GROUPS = 100;

const heading = (text, className = "") => el("th", { scope: "col", class: className }, text);
const number = (...content) => el("td", { class: "number" }, ...content);
const list = (items) => el("ul", { class: "sign" }, items.map((item) => el("li", {}, item)));

function problemBox(problems) {
  const [{ file, row, cause, remedy }] = problems;
  const place = [file, row && `row ${row}`].filter(Boolean).join(", ");
  const box = el("div", { "data-key": "problems" });
  showError(box, { problems, message: `${place ? `${place}: ` : ""}${cause} ${remedy}` });
  return box;
}

/** `shown` are the faults that stand beside a control. A list that is too long has none. */
function faultBox(faults, shown) {
  const link = ({ title, show }) => el("button", { type: "button", class: "quiet", onclick: show }, title);
  const items = shown.length ? shown.map((fault) => [link(fault), `: ${fault.message}`]) : faults.map(({ message }) => message);
  const lead = el("p", {}, el("strong", {}, "Not ready. "), `The check leaves out ${items.length > 1 ? "these entries" : "this entry"}:`);
  return el("div", { class: "notice error", "data-key": "faults" }, lead, list(items));
}

function readyBox({ groups, ledger, censored }) {
  const distinct = (name) => counted(new Set(groups.map((group) => group[name])).size, name);
  return el(
    "div",
    { class: "notice success", "data-key": "ready" },
    el("strong", {}, "Ready. "),
    `${counted(ledger.used, "trial")} of ${distinct("participant")} in ${distinct("condition")}.`,
    censored > 0 && ` ${count(censored)} of the trials ${censored > 1 ? "are" : "is"} censored: known only to be slower than a deadline or limit.`,
  );
}

function otherTab(store) {
  const held = store.clashes.length ? " Where both tabs changed the same entry, this tab's holds." : "";
  const text = `This import was also changed in another tab. Those changes are now shown here.${held}`;
  const dismiss = el("button", { type: "button", class: "small", onclick: () => store.dismissClashes() }, "Dismiss");
  return el("div", { class: "notice warning", "data-key": "tabs" }, el("p", {}, text), dismiss);
}

/** After another column or part is chosen for the participants, an exclusion may no longer name anyone. */
function idleExclusions({ checked, mapped, preview }) {
  if (!preview.rows || (checked.participant.columns.length && !mapped.participant.length)) return [];
  const known = names(checked.participant, mapped.participant).map((name) => name.normalize());
  const idle = checked.cleaning.exclude_participants.filter((name) => !known.includes(name.normalize()));
  return idle.length ? [`No participant is now named ${idle.join(" or ")}, so excluding that name removes nobody.`] : [];
}

export function status(view, shownFaults, store) {
  const { check, faults } = view;
  const suggestions = check.suggestions.map((each) => {
    const follow = () => (store.entries.design = followed({ ...view, ...store.entries }, each));
    return el("div", { class: "notice", "data-key": each.finding }, el("p", {}, each.finding), button(each.action, follow));
  });
  const behind = store.failure && store.unsaved;
  return [
    behind && el("p", { class: "notice warning", "data-key": "behind" }, "Your latest changes are not saved, so this check is of the design before them."),
    store.clashes && otherTab(store),
    faults.length > 0 && faultBox(faults, shownFaults),
    check.problems.length > 0 && problemBox(check.problems),
    !behind && !faults.length && !check.problems.length && readyBox(check),
    [...idleExclusions(view), ...check.warnings].map((text) => el("p", { class: "notice warning" }, text)),
    suggestions,
  ];
}

export function account({ check: { ledger, notes, censored } }) {
  const row = (name, rows) => el("tr", {}, el("th", { scope: "row" }, name), number(count(rows)));
  const entries = Object.entries(ledger);
  const rows = entries.map(([reason, rows]) => row(reason === "used" && censored ? `used, ${count(censored)} as censored` : reason, rows));
  const total = row("All rows", entries.reduce((sum, [, rows]) => sum + rows, 0));
  const head = [heading("Where the rows went"), heading("Rows", "number")];
  return [
    entries.length > 0 && table("ledger", head, rows, total),
    notes.length > 3 ? fold(counted(notes.length, "note"), list(notes)) : notes.length > 0 && list(notes),
  ];
}

function cellEntry(summary) {
  if (!summary) return number("–");
  const { trials, correct, timeouts, accuracy, mean_rt } = summary;
  const entry = number(
    count(trials),
    el("small", {}, `${Math.round(100 * accuracy)}%`),
    el("small", {}, mean_rt === null ? "–" : String(+mean_rt.toPrecision(mean_rt < 1000 ? 3 : 4))),
    timeouts > 0 && el("small", {}, `${count(timeouts)} cens.`),
  );
  entry.classList.toggle("weak", correct < vocabulary.minCorrect || accuracy < 0.5);
  return entry;
}

function overview({ groups, detail }, labels, showGroup) {
  const first = detail.group - (detail.group % MOST_GROUPS);
  const rows = groups.slice(first, first + MOST_GROUPS).map(({ participant, condition, cells, analyses }, index) => {
    const open = el("button", { type: "button", class: "quiet", onclick: () => showGroup(first + index) }, participant);
    const supports = analyses.map(({ analysis, missing }) =>
      el("small", { class: missing ? "weak" : "" }, missing ? `✗ ${analysis}: ${missing}` : `✓ ${analysis}`),
    );
    return el(
      "tr",
      { class: first + index === detail.group ? "chosen" : "" },
      el("th", { scope: "row" }, open),
      el("td", {}, condition),
      labels.map((label) => cellEntry(cells.find(({ cell }) => cell === label))),
      el("td", {}, supports),
    );
  });
  const head = [heading("Participant"), heading("Condition"), ...labels.map((l) => heading(l, "number")), heading("Supports")];
  const page = (text, group) => el("button", { type: "button", class: "small", onclick: () => showGroup(group) }, text);
  const [before, after] = [first - MOST_GROUPS, first + MOST_GROUPS];
  return [
    scrolling("Trials, accuracy and mean RT by cell", table("", head, rows), "overview"),
    groups.length > MOST_GROUPS &&
      el("div", { class: "row" }, before >= 0 && page("Previous", before), after < groups.length && page("Next", after)),
  ];
}

export function cells({ check, styles }, { showGroup }) {
  const { groups, detail, unit } = check;
  const title = el("h2", {}, "Cells", help("channels"));
  if (!detail) return [title, el("p", { class: "muted" }, "Each participant's cells appear here once the mapping is complete.")];
  const censored = check.censored ? " Censored trials (cens.) are in no mean, and those with no response count as not correct." : "";
  const labels = Object.keys(styles);
  const { participant, condition } = groups[detail.group];
  const drawn = labels.filter((label) => label in detail.percentiles);
  const key = drawn.map((label) => el("span", {}, swatch(styles[label]), label));
  const removed = detail.removed.map(({ cell, reason, trials }) =>
    el("tr", {}, el("td", {}, cell || "none"), el("td", {}, reason), number(count(trials))),
  );
  const removedHead = [heading("Cell"), heading("Removed as"), heading("Rows", "number")];
  return [
    title,
    el("p", { class: "muted" }, `Trials, accuracy and mean correct RT (${unit}).${censored} A cell has a letter for each channel: H high, L low, _ absent, w and s a weak or strong distractor.`),
    overview(check, labels, showGroup),
    el("h3", {}, `Participant ${participant} in ${condition}`),
    el(
      "div",
      { class: "grid" },
      drawn.length ? el("div", {}, survivors(detail.percentiles, styles, unit), el("div", { class: "row key" }, key)) : null,
      removed.length
        ? scrolling("Removed rows by cell", table("", removedHead, removed), "overview")
        : el("p", { class: "muted" }, "None of their rows is removed."),
    ),
  ];
}
