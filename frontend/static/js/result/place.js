// Where the reader is in a result, so that another, or the same after a reload, can take its place.

const KEPT = "[data-src], details:not([data-fold]), .scroll";

/** The same in both results: the parts that hold the element, and its rank among its kind in the innermost. */
function keyOf(element, ranks) {
  const part = element.parentElement.closest("[data-src]");
  const kind = `${part?.placeKey ?? ""}/${element.dataset.src ?? element.tagName}`;
  ranks.set(kind, (ranks.get(kind) ?? 0) + 1);
  return (element.placeKey = `${kind}#${ranks.get(kind)}`);
}

function keyed(within) {
  const ranks = new Map();
  return [...within.querySelectorAll(KEPT)].map((element) => [keyOf(element, ranks), element]);
}

/** The top of the open tab on the screen. What stands above it differs between the results. */
const tabTop = (root) => [...root.querySelectorAll(":scope > [data-tabs]:not([hidden])")].at(-1)?.getBoundingClientRect().top;

const FIELDS = "input[data-state], select[data-state]";

/** As plain data. What is typed is in the address already, so only the field that has the focus is noted. */
export function placeIn(root) {
  const parts = keyed(root).map(([key, { offsetHeight, open, scrollTop, scrollLeft }]) => [key, { offsetHeight, open, scrollTop, scrollLeft }]);
  return { top: scrollY > 0 ? tabTop(root) : undefined, parts, focus: [...root.querySelectorAll(FIELDS)].indexOf(document.activeElement) };
}

export function returningTo({ top, parts, focus }) {
  const before = new Map(parts);
  return {
    /** Parts arrive later, and only when they are near the screen. Until then each keeps the height that it had. */
    lay(within) {
      const found = keyed(within).filter(([key]) => before.has(key));
      for (const [key, element] of found) {
        const { offsetHeight, open } = before.get(key);
        if (element.dataset.src && offsetHeight && !("filled" in element.dataset)) element.style.minHeight = `${offsetHeight}px`;
        if (open) element.open = true;
      }
      for (const [key, element] of found) {
        const { scrollLeft, scrollTop } = before.get(key);
        if (scrollLeft || scrollTop) element.scrollTo(scrollLeft, scrollTop);
        before.delete(key);
      }
    },
    scroll(fresh) {
      if (top !== undefined) scrollBy({ top: tabTop(fresh) - top, behavior: "instant" });
      const field = fresh.querySelectorAll(FIELDS)[focus];
      field?.focus({ preventScroll: true });
      // A number field has no other way to put the caret after its text.
      if (field?.type === "number") [field.value, field.value] = ["", field.value];
    },
  };
}
