// "Rerun with changes" is a link, and making a draft is a POST, so this page makes it and steps aside.

import { api, showError, url } from "../api.js";

const box = document.getElementById("reopen");
api(`/analyses/${box.dataset.analysis}/draft`, { method: "POST", query: { reuse: true } }).then(
  (draft) => location.replace(url(`/import/${draft.id}`)),
  (error) => showError(box, error),
);
