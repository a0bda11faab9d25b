// Talking to the REST API from a page, and showing what it answers.

const session = document.documentElement.dataset;
const { root, share } = session;
const UNREACHABLE = "The server cannot be reached. Check that sftlab is running, and try again.";

export class ApiError extends Error {
  constructor(status, text) {
    let error = { message: status ? `The server could not answer (status ${status}). Try again in a moment.` : UNREACHABLE };
    try {
      error = JSON.parse(text).error ?? error;
    } catch {
      // A proxy's own error page is not JSON.
    }
    super(error.message);
    this.status = status;
    this.problems = error.problems ?? [];
  }
}

/** An address under the service's sub-path. A link holder's secret goes along to the analysis's routes. */
export function url(path, query = {}) {
  const address = new URL(root + path, location.origin);
  const entries = query instanceof URLSearchParams ? query : Object.entries(query);
  for (const [name, values] of entries) {
    for (const value of [values ?? []].flat()) address.searchParams.append(name, value);
  }
  if (share && path.includes("/analyses/")) address.searchParams.set("share", share);
  return address.pathname + address.search + address.hash;
}

async function send(address, options) {
  const unreachable = (error) => {
    throw error.name === "AbortError" ? error : new ApiError(0, "");
  };
  const response = await fetch(address, options).catch(unreachable);
  const text = await response.text().catch(unreachable);
  if (address.includes("/api/")) document.dispatchEvent(new CustomEvent("answered", { detail: response.status }));
  if (!response.ok) throw new ApiError(response.status, text);
  return text;
}

/** A page as the server would give it now. It has the CSRF token of the member's newest sign-in. */
export async function fetchPage(address) {
  const page = new DOMParser().parseFromString(await send(address), "text/html");
  const { user, csrf } = page.documentElement.dataset;
  if (user === session.user) session.csrf = csrf;
  return page;
}

/** After the member has signed in again in another tab, this one goes on with what was typed in it. */
async function inNewestSession(request) {
  const used = session.csrf;
  try {
    return await request();
  } catch (error) {
    if (error.status === 403 && used) await fetchPage(url("/account"));
    if (error.status !== 403 || session.csrf === used) throw error;
    return request();
  }
}

export async function api(path, { method, json, body, query, signal } = {}) {
  const headers = {};
  if (json !== undefined) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(json);
  }
  method ??= body ? "POST" : "GET";
  const text = await inNewestSession(() =>
    send(url(`/api/v1${path}`, query), { method, headers: { ...headers, "X-CSRF-Token": session.csrf }, body, signal }),
  );
  return text ? JSON.parse(text) : null;
}

/** POST a FormData, reporting the share sent so far, which fetch cannot do. */
export function upload(path, form, onProgress = () => {}) {
  const attempt = (resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", url(`/api/v1${path}`));
    request.setRequestHeader("X-CSRF-Token", session.csrf);
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onloadend = () => {
      const { status, responseText } = request;
      if (status >= 200 && status < 300) resolve(JSON.parse(responseText));
      else reject(new ApiError(status, responseText));
    };
    request.send(form);
  };
  return inNewestSession(() => new Promise(attempt));
}

/** Fetch `path` until `onState` returns true, riding out restarts of the server. */
export async function poll(path, onState, { every = 250, onError = () => {} } = {}) {
  const started = Date.now();
  for (;;) {
    try {
      const state = await api(path);
      onError(null);
      if (await onState(state)) return;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      onError(error);
      // An ended sign-in may be renewed in another tab.
      if (error.status >= 400 && error.status < 500 && error.status !== 401) return;
    }
    // Most jobs have a first result within seconds.
    const waited = Date.now() - started;
    const pause = waited > 30_000 ? Math.max(every, 1500) : waited < 3000 ? every / 2 : every;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** An element whose string children are text, never markup. */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "class" || name === "for") element.setAttribute(name, value);
    else element[name] = value;
  }
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

/** The server starts a sentence about a value with its field's path. The reader knows the field by its label. */
function labelled(sentence, box) {
  const [, path, rest] = sentence.match(/^([a-z_][\w.]*) (.*)/s) ?? [];
  const within = box.closest("form") ?? document;
  for (const name of path?.split(".").reverse() ?? []) {
    const control = within.querySelector(`[name="${name}"], [data-state="${name}"]`);
    const label = control?.labels?.[0]?.querySelector("span")?.firstChild?.textContent ?? control?.ariaLabel;
    if (label) return `“${label.trim()}” ${rest}`;
  }
  return sentence;
}

function describe({ file, row, cause, remedy }, box) {
  const place = [file, row && `row ${row}`].filter(Boolean).join(", ");
  return [place && el("strong", {}, `${place}: `), `${labelled(cause, box)} ${remedy ?? ""}`];
}

/** Show an error with all its problems in `box`, or hide the box if there is none. */
export function showError(box, error) {
  // A poll reports the same error again and again, which must not take a link from under the pointer.
  if (error && !box.hidden && box.shown === error.message) return;
  box.shown = error?.message;
  box.hidden = !error;
  box.classList.add("notice", "error");
  box.setAttribute("role", "alert");
  const problems = error?.problems ?? [];
  if (problems.length > 1) box.replaceChildren(el("ul", {}, problems.map((one) => el("li", {}, describe(one, box)))));
  else if (problems[0]?.setting) box.replaceChildren(...describe(problems[0], box).filter(Boolean));
  else box.replaceChildren(labelled(error?.message ?? "", box));
  if (error?.status === 401 && session.user) {
    box.append(" ", el("a", { href: url("/sign-in"), target: "_blank" }, "Sign in in a new tab"), ", then try again here.");
  }
}

export async function copy(text, button) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // The clipboard API exists only under HTTPS and on localhost.
    const source = el("textarea", { value: text });
    button.after(source);
    source.select();
    document.execCommand("copy");
    source.remove();
  }
  button.dataset.label ??= button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}
