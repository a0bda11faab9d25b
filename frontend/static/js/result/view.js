// The view of a result: its controls, their mirror in the page's address, and the parts that follow them.

import { el, showError } from "sftlab/api.js";
import { discard, drawFigure, drawForPaper } from "sftlab/result/plots.js";
import { nextOrder, sortTables, watchTables } from "sftlab/result/tables.js";

const LEVELS = ["alpha", "sic_alpha"];

/**
 * `source.load(address, query, element)` gives a part as {html} or a figure as {plots}. If the source has
 * them, `source.print(...)` takes the same arguments and `source.link(path, element, query)` addresses a download.
 * `source.lay(element)` is told of each piece of the page as it arrives.
 */
export function startView(root, source) {
  let state = new URLSearchParams(location.search);
  const all = (selector, within = root) => [...within.querySelectorAll(selector)];
  const controls = (name) => all(`[data-state="${name}"]`);
  const near = new Set();
  const requested = new WeakMap();

  const initial = (control) =>
    control.options ? ([...control.options].find((each) => each.defaultSelected) ?? control.options[0])?.value : control.defaultValue;

  /** What the controls of these names ask for. A field that is refused, or as it was at first, asks nothing. */
  function queryOf(names) {
    const query = new URLSearchParams();
    for (const name of names) {
      const [control] = controls(name);
      if (control?.type === "number" && (control.ariaInvalid === "true" || control.value === initial(control))) continue;
      for (const value of values(name).filter(Boolean)) query.append(control.dataset.sends ?? name, value);
    }
    return query;
  }

  function checkNumbers() {
    for (const field of all("input[type=number][data-state]")) {
      const [earlier] = controls(field.dataset.after);
      const refused = !field.validity.valid || (earlier?.validity.valid && field.valueAsNumber <= earlier.valueAsNumber);
      const message = document.getElementById(field.getAttribute("aria-describedby"));
      const text = refused ? message.dataset.text : "";
      field.ariaInvalid = String(Boolean(refused));
      if (message.textContent !== text) message.textContent = text;
    }
  }

  function values(name) {
    return [...new Set(controls(name).filter((each) => each.type !== "checkbox" || each.checked).map((each) => each.value))];
  }

  /** Set the controls inside an element from the address. */
  function restore(within) {
    for (const control of all("[data-state]", within)) {
      const wanted = state.getAll(control.dataset.state);
      if (control.type === "checkbox") {
        control.checked = wanted.includes(control.value);
        continue;
      }
      control.value = wanted[0] ?? initial(control);
      if (control.selectedIndex === -1) control.value = initial(control);
    }
    for (const fold of all("[data-fold]", within)) fold.open = state.getAll("open").includes(fold.dataset.fold);
    checkNumbers();
    aimDownloads(within);
    sortTables(within, state.get("sort") ?? "");
    aimLinks(within);
  }

  function after(link) {
    const next = new URLSearchParams(state);
    for (const [name, value] of new URLSearchParams(link.dataset.go)) next.set(name, value);
    return next;
  }

  /** Opened in a new browser tab, a link must give what a click would, and keep a share link's secret. */
  function aimLinks(within) {
    for (const link of all("a[data-go]", within)) link.href = `?${after(link)}`;
  }

  function aimDownloads(within) {
    for (const link of all("[data-download]", within)) link.href = source.link(link.dataset.download, link, queryOf(LEVELS));
  }

  function record(method) {
    aimLinks(root);
    try {
      history[method](null, "", `?${state}`);
    } catch {
      // A report shown inside a notebook has no address of its own.
    }
  }

  function setState(name, list) {
    state.delete(name);
    for (const value of list) state.append(name, value);
  }

  async function fill(element) {
    const address = element.dataset.src.replace(/\{(\w+)\}/g, (_, name) => values(name)[0]);
    const query = queryOf(element.dataset.with?.split(" ").filter(Boolean) ?? []);
    const key = `${address} ${query}`;
    if (requested.get(element) === key) return;
    requested.set(element, key);
    element.setAttribute("aria-busy", "true");
    const part = await source.load(address, query, element).catch((error) => ({ error }));
    if (requested.get(element) !== key) return;
    element.removeAttribute("aria-busy");
    element.style.minHeight = "";
    discard(element);
    for (const old of all("[data-src]", element)) observer.unobserve(old);
    if (part.error) {
      // A server that was out of reach is asked again at the next change.
      requested.delete(element);
      const box = el("div");
      showError(box, part.error);
      if (part.error.status === 422) box.classList.remove("error");
      element.replaceChildren(box);
    } else if (part.plots) {
      drawFigure(element, part, source.print && ((hidden) => source.print(address, [...query, ...hidden.map((name) => ["hide", name])], element)));
    } else {
      element.innerHTML = part.html;
      adopt(element);
    }
  }

  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        if (isIntersecting) near.add(target) && fill(target);
        else near.delete(target);
      }
    },
    { rootMargin: "400px" },
  );

  function adopt(within) {
    restore(within);
    source.lay?.(within);
    for (const element of all("[data-src]", within)) observer.observe(element);
  }

  function refresh() {
    const links = all(".tabs a");
    const tab = links.some((link) => link.dataset.go === `tab=${state.get("tab")}`) ? state.get("tab") : "overview";
    for (const link of links) link.ariaCurrent = link.dataset.go === `tab=${tab}` ? "page" : null;
    for (const panel of all("[data-tabs]")) panel.hidden = !panel.dataset.tabs.split(" ").includes(tab);
    // On any tab, a reader must see that the level is not the analysis's own.
    for (const panel of all("#level-controls")) {
      panel.hidden = !(tab === "tables" || LEVELS.some((name) => state.has(name)) || panel.matches(":focus-within"));
    }
    for (const panel of all("[data-when]")) {
      const [name, value] = panel.dataset.when.split("=");
      panel.hidden = values(name)[0] !== value;
    }
    for (const button of all("[data-step]")) {
      const { selectedIndex, length } = button.parentElement.querySelector("select");
      button.disabled = selectedIndex === (button.dataset.step < 0 ? 0 : length - 1);
    }
    for (const element of near) {
      if (!element.isConnected) near.delete(element);
      else if (element.offsetParent) fill(element);
    }
  }

  function keep(control) {
    const name = control.dataset.state;
    if (control.options) for (const twin of controls(name)) twin.value = control.value;
    const unchanged = control.type !== "checkbox" && control.value === initial(control);
    setState(name, unchanged ? [] : values(name));
    record("replaceState");
  }

  function changed(control) {
    keep(control);
    checkNumbers();
    aimDownloads(root);
    refresh();
  }

  function follow(link) {
    state = after(link);
    record("pushState");
    restore(root);
    refresh();
    if (link.closest(".tabs")) return;
    root.querySelector(".tabs [aria-current]").focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  root.addEventListener("change", ({ target }) => target.dataset.state && changed(target));
  // What is typed outlasts a reload, even before the field is left.
  root.addEventListener("input", ({ target }) => target.type === "number" && target.dataset.state && keep(target));
  root.addEventListener("toggle", ({ target }) => {
    if (!target.dataset.fold) return;
    const others = state.getAll("open").filter((name) => name !== target.dataset.fold);
    setState("open", target.open ? [...others, target.dataset.fold] : others);
    record("replaceState");
  }, true);
  root.addEventListener("click", (event) => {
    const link = event.target.closest("[data-go]");
    if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      follow(link);
    } else if (event.target.dataset.sorts) {
      setState("sort", [nextOrder(event.target)]);
      record("replaceState");
      sortTables(root, state.get("sort"));
    } else if (event.target.dataset.step) {
      const select = event.target.parentElement.querySelector("select");
      select.selectedIndex += Number(event.target.dataset.step);
      changed(select);
    } else if (event.target.matches("[aria-controls=curve-controls]")) {
      showCurveControls(event.target.ariaExpanded !== "true");
    }
  });
  addEventListener("beforeprint", async () => {
    drawForPaper(root);
    // A report's parts arrive before the browser prints; a server's are there for the next attempt.
    await Promise.all(all("[data-src]").filter((each) => each.offsetParent).map(fill));
    drawForPaper(root);
  });
  addEventListener("popstate", () => {
    state = new URLSearchParams(location.search);
    restore(root);
    refresh();
  });

  function showCurveControls(shown) {
    const button = root.querySelector("[aria-controls=curve-controls]");
    if (!button) return;
    button.ariaExpanded = String(shown);
    root.querySelector("#curve-controls").hidden = !shown;
  }

  // A link's reader must see that its bands or times are not the usual ones.
  showCurveControls(all("#curve-controls [data-state]").some((control) => state.has(control.dataset.state)));
  for (const element of all("[data-filled]")) requested.set(element, `${element.dataset.src} `);
  watchTables(root);
  adopt(root);
  refresh();
}
