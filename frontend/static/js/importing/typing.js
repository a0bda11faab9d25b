// What the user is in the middle of. Text becomes an entry when its field is left, or when the page is.

let field = null;
let press = Promise.resolve();

/** The field whose text is not an entry yet. */
export const typingIn = () => field;

export function finishTyping() {
  field?.dispatchEvent(new Event("change", { bubbles: true }));
  field = null;
}

/** A redraw between the press and the release of a button would move it away, and lose the click. */
export const pressEnded = () => press;

export function watch(area, onTyping) {
  area.addEventListener("input", ({ target }) => {
    if (target.type === "text" && target.onchange) field = target;
    onTyping();
  });
  area.addEventListener("change", ({ target }) => target === field && (field = null), { capture: true });
  area.addEventListener("focusout", finishTyping);
  addEventListener("pagehide", finishTyping);
  document.addEventListener("visibilitychange", finishTyping);

  let release = () => {};
  area.addEventListener("pointerdown", ({ target, button }) => {
    release();
    if (!button && target.closest("button, a, summary, .check")) press = new Promise((resolve) => (release = resolve));
  });
  for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, () => setTimeout(release));
}
