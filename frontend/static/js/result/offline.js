// A result whose parts are all inside this file.

import { startView } from "sftlab/result/view.js";

const embedded = JSON.parse(document.getElementById("parts").textContent);

async function loadEmbedded(address, query) {
  // Plotly writes into the figures that it is given.
  const part = structuredClone(embedded[`${address}&band=${query.get("band")}`] ?? embedded[address]);
  if (part.error) return { error: { message: part.error, status: 422 } };
  for (const { timed, layout: { xaxis } } of part.plots ?? []) {
    if (timed && xaxis.range) xaxis.range = [query.get("start") ?? xaxis.range[0], query.get("end") ?? xaxis.range[1]].map(Number);
  }
  return part;
}

startView(document.getElementById("result"), { load: loadEmbedded });
