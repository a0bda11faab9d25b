// Drawing a figure that the server has described.

import { el } from "sftlab/api.js";

const CONFIG = {
  // This button would upload the participants' curves to Plotly's servers.
  showSendToCloud: false,
  displaylogo: false,
  responsive: true,
  modeBarButtonsToRemove: ["select2d", "lasso2d", "zoomIn2d", "zoomOut2d", "autoScale2d"],
  toImageButtonOptions: { format: "svg" },
};

const loaded = new Promise((resolve) => {
  if (window.Plotly) resolve();
  else document.getElementById("plotly").addEventListener("load", resolve);
});

const waiting = new WeakMap();

function drawPlot(target) {
  const { data, layout } = waiting.get(target);
  waiting.delete(target);
  nearby.unobserve(target);
  // On a phone, a drag must scroll the page.
  if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
  // Where names would run into each other, the last one (the population's) stays, and pointing gives the rest.
  const { tickvals, ticktext } = layout.xaxis;
  if (tickvals?.length > target.clientWidth / 18) Object.assign(layout.xaxis, { tickvals: tickvals.slice(-1), ticktext: ticktext.slice(-1) });
  const withheld = target.closest(".provisional") ? ["toImage"] : [];
  Plotly.newPlot(target, data, layout, { ...CONFIG, modeBarButtonsToRemove: [...CONFIG.modeBarButtonsToRemove, ...withheld] });
}

// A grid of a hundred participants draws only the plots that come near the screen.
const nearby = new IntersectionObserver(
  async (entries) => {
    await loaded;
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting || !waiting.has(target) || !target.isConnected) continue;
      drawPlot(target);
      // The browser paints each plot before the next is begun.
      await new Promise((resolve) => setTimeout(resolve));
    }
  },
  { rootMargin: "300px" },
);

/** Draw the plots that nobody has scrolled to, and let all of them shrink to the paper's width. */
export function drawForPaper(within) {
  for (const plot of within.querySelectorAll(".plot")) if (window.Plotly && waiting.has(plot) && plot.offsetParent) drawPlot(plot);
  const layers = within.querySelectorAll(".main-svg");
  for (const svg of layers) svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
  addEventListener("afterprint", () => layers.forEach((svg) => svg.removeAttribute("viewBox")), { once: true });
}

/** Free the plots inside an element that is about to be refilled. */
export function discard(element) {
  for (const plot of element.querySelectorAll(".plot")) {
    nearby.unobserve(plot);
    if (plot.data) Plotly.purge(plot);
  }
}

/** A legend entry that hides and shows its curves in every panel. `hidden` holds the names of those that are hidden. */
function legendKey({ name, group, colour, look }, element, hidden) {
  const swatch = el("span", { class: `swatch ${look}` });
  swatch.style.color = colour;
  const key = el("button", {}, swatch, name);

  function show() {
    key.ariaPressed = String(!hidden.has(name));
    for (const plot of element.querySelectorAll(".plot")) {
      const traces = plot.data ?? waiting.get(plot).data;
      for (const trace of traces) if (trace.legendgroup === group) trace.visible = !hidden.has(name);
      if (plot.data) Plotly.redraw(plot);
    }
  }

  key.onclick = () => {
    if (!hidden.delete(name)) hidden.add(name);
    show();
  };
  show();
  return key;
}

const hiddenIn = new WeakMap();

/** `onDownload` is given the names of the curves that are hidden. They stay so when the figure is drawn anew. */
export function drawFigure(element, { title, caption, reading, legend, plots, columns }, onDownload) {
  const hidden = new Set(legend.map(({ name }) => name)).intersection(hiddenIn.get(element) ?? new Set());
  hiddenIn.set(element, hidden);
  const panels = plots.map((panel) => {
    const label = [title, panel.title].filter(Boolean).join(": ");
    const plot = el("div", { class: "plot", role: "group", "aria-label": label });
    waiting.set(plot, panel);
    nearby.observe(plot);
    const box = el("div", { class: panel.narrow ? "narrow-panel" : "" }, (plots.length > 1 || !!panel.title) && el("p", { class: "panel-title" }, panel.title), plot);
    if (columns) box.style.setProperty("--place", `${panel.row + 1} / ${panel.column + 1}`);
    return box;
  });
  const grid = el("div", { class: plots.length > 1 ? "panels several" : "panels" }, panels);
  grid.classList.toggle("crossed", Boolean(columns));
  const download = onDownload && el("button", { class: "small", "aria-label": `Download figure: ${title}`, onclick: () => onDownload([...hidden]) }, "Download");
  const keys = el("div", { class: "legend-keys" });
  element.replaceChildren(
    keys,
    grid,
    el("figcaption", {}, el("span", {}, reading && el("span", { class: "reading" }, `${reading} `), caption), download),
  );
  keys.append(...legend.map((entry) => legendKey(entry, element, hidden)));
}
