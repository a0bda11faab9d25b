// Keeps the list of analyses current while any on it is unfinished.

import { refresh } from "./redraw.js";

setInterval(() => {
  const reading = document.getElementById("listing")?.contains(document.activeElement);
  if (document.querySelector("#listing [data-awaited]") && !document.hidden && !reading) {
    // A restarting server is simply asked again.
    refresh("listing").catch(() => {});
  }
}, 2000);
