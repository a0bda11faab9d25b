// The wizard's controls. Each changes the design in its handler; the wizard then saves it and redraws.

import { el } from "../api.js";

/** The level names and limits that the server works with. */
export const vocabulary = JSON.parse(document.getElementById("wizard").dataset.vocabulary);
export const pairs = (values) => values.map((value) => [value, value]);

export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const shown = (value) => (value === "" ? "(empty)" : value);

/** Make `target`'s children like `fresh`, in place, so that focus, typing and open folds survive a redraw. */
export function redraw(target, fresh) {
  fresh = fresh.flat(2).filter(Boolean);
  fresh.forEach((node, index) => {
    const old = target.childNodes[index];
    if (!old) target.append(node);
    else if (old.nodeName !== node.nodeName || old.type !== node.type) old.replaceWith(node);
    else if (node.nodeType === Node.TEXT_NODE) old.data = node.data;
    else update(old, node);
  });
  while (target.childNodes.length > fresh.length) target.lastChild.remove();
}

function update(old, node) {
  const { value, checked } = node;
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !node.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of node.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  Object.assign(old, { onchange: node.onchange, onclick: node.onclick });
  redraw(old, [...node.childNodes]);
  if (node.type === "checkbox") old.checked = checked;
  else if (node.matches("select") || (node.matches("input") && old !== document.activeElement)) old.value = value;
}

export function field(title, control, hint) {
  return el("label", { class: "field" }, el("span", {}, title), control, hint ? el("small", {}, hint) : null);
}

/** `choices` are pairs of a value and its text. */
export function select(choices, value, set, properties = {}) {
  const options = choices.map(([value, text]) => el("option", { value }, text));
  const control = el("select", { ...properties, onchange: ({ target }) => set(target.value) }, options);
  control.value = value ?? "";
  return control;
}

export function textInput(value, set, properties = {}) {
  return el("input", { ...properties, value: value ?? "", onchange: ({ target }) => set(target.value.trim()) });
}

export function numberInput(value, set, properties = {}) {
  const parsed = (text) => set(text === "" ? null : Number(text));
  return textInput(value, parsed, { type: "number", step: "any", min: 0, ...properties });
}

export function checkbox(title, checked, set) {
  const box = el("input", { type: "checkbox", checked, onchange: ({ target }) => set(target.checked) });
  return el("label", { class: "check" }, box, el("span", {}, title));
}

/** Checkboxes that add values to a list and take them out. */
export function choices(title, values, list, text = shown) {
  const toggle = (value) => (on) => (on ? list.push(value) : list.splice(list.indexOf(value), 1));
  const boxes = values.map((value) => checkbox(text(value), list.includes(value), toggle(value)));
  return el("div", { class: "choices", role: "group", "aria-label": title }, boxes);
}

export function button(text, act, properties = {}) {
  function onclick({ target }) {
    act();
    target.dispatchEvent(new Event("change", { bubbles: true }));
  }
  return el("button", { type: "button", class: "small", ...properties, onclick }, text);
}

export function fold(title, ...children) {
  return el("details", {}, el("summary", {}, title), el("div", { class: "stack" }, children.flat()));
}

export function part(title, ...children) {
  const heading = el("h3", {}, title);
  return el("div", { class: "part stack", role: "group", "aria-label": title }, heading, children.flat());
}

export const fields = (...children) => el("div", { class: "fields" }, children.flat());

/** A choice among the files' columns, each shown with its first values. */
export function columnSelect({ columns }, name, set, none, properties = {}) {
  const listed = columns.map(({ name, examples, distinct }) => {
    const sample = examples.slice(0, 3).map(shown).join(", ");
    return [name, `${name}: ${sample.slice(0, 32)}${distinct > 3 || sample.length > 32 ? "…" : ""}`];
  });
  const found = findColumn({ columns }, name)?.name;
  if (name && !found) listed.unshift([name, `${name} (not in these files)`]);
  return select(none ? [["", none], ...listed] : listed, found ?? name, set, properties);
}

/** Design files name columns in any case and spacing, as the server's `fold` allows. */
export function findColumn({ columns }, name) {
  const folded = (text) => text.replace(/[\s_]+/g, "").toLowerCase();
  return name ? columns.find((column) => folded(column.name) === folded(name)) : undefined;
}

export function table(className, head, rows, foot) {
  const sections = [el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows), foot && el("tfoot", {}, foot)];
  return el("table", { class: className }, sections);
}

export function scrolling(title, content, className = "") {
  return el("div", { class: `scroll ${className}`, tabIndex: 0, role: "region", "aria-label": title }, content);
}
