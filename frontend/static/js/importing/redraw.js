// Redrawing in place, so that focus, typing and open folds survive.

import { typingIn } from "./typing.js";

const kind = (node) => [node.nodeName, node.type, node.dataset?.key].join();

/** Make `target`'s children like `fresh`. Each takes over the next old one of its tag and `data-key`. */
export function redraw(target, fresh) {
  const spare = new Map();
  for (const old of [...target.childNodes].reverse()) {
    if (!spare.has(kind(old))) spare.set(kind(old), []);
    spare.get(kind(old)).push(old);
  }
  const pairs = fresh.flat(3).filter(Boolean).map((node) => [spare.get(kind(node))?.pop(), node]);
  for (const old of [...spare.values()].flat()) old.remove();
  let place = target.firstChild;
  for (const [old, node] of pairs) {
    if (old) update(old, node);
    if (old && old === place) place = place.nextSibling;
    else target.insertBefore(old ?? node, place);
  }
}

function update(old, node) {
  if (node.nodeType === Node.TEXT_NODE) {
    // Screen readers repeat a live region's text whenever it is set.
    if (old.data !== node.data) old.data = node.data;
    return;
  }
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
  else if (node.matches("select, input") && old !== typingIn() && old.value !== value) old.value = value;
}
