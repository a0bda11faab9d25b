// Keeps the entries on screen and the stored draft the same, or knows that they are not.
//
// Each save names the revision that it was made from, and the server takes it only if that is still the
// latest. Whatever comes back is merged with what has been entered since, so no answer erases an edit.

import { api } from "../api.js";
import * as backup from "./backup.js";
import { merge, same } from "./merge.js";

const [FIRST_PAUSE, LONGEST_PAUSE] = [1000, 30_000];

/** The entries that a page's edits began from: those of its last save that arrived, answered or not. */
const origin = ({ base, unanswered }, draft) => unanswered.findLast(({ name }) => draft.saves.includes(name))?.entries ?? base;

export class Store {
  /** The server's last answer. */
  draft = null;
  /** The name, design and options on screen. Controls change them in place, and then call `edited`. */
  entries = null;
  /** Which participant and condition the check shows in detail. */
  group = 0;
  /** Why the last save failed. */
  failure = null;
  /** Whether the browser holds a copy of what is not saved. */
  backedUp = true;
  /** A new list whenever another tab's changes come in: what it had where this tab's entries hold. */
  clashes = null;
  waiting = 0;

  #unanswered = [];
  #queue = Promise.resolve();
  #pause = FIRST_PAUSE;
  #retry;
  #tabs;

  /** `page` is told when the `draft` or the `status` changes, and must be `calm` before its entries are replaced. */
  constructor(id, page) {
    Object.assign(this, { id, page, path: `/drafts/${id}` });
    this.#tabs = new BroadcastChannel(this.path);
    const catchUp = () => this.draft && !document.hidden && this.refresh();
    this.#tabs.onmessage = catchUp;
    document.addEventListener("visibilitychange", catchUp);
    addEventListener("online", catchUp);
  }

  get unsaved() {
    return this.draft !== null && (this.#unanswered.length > 0 || !same(this.entries, this.draft.entries));
  }

  get gone() {
    return this.failure?.status === 404;
  }

  open() {
    return this.#inTurn(async () => {
      const draft = await this.#fetch();
      Object.assign(this, { draft, entries: structuredClone(draft.entries) });
      for (const record of backup.take((id) => id === this.id)) {
        this.entries = merge(origin(record, draft), record.entries, this.entries, (...clash) => this.#clash(...clash));
        if (record.revision === draft.revision) this.#unanswered.push(...record.unanswered);
      }
      backup.forgetExpired();
      this.edited();
      this.page.draft();
    });
  }

  edited() {
    this.#backUp();
    this.#quietly(() => this.#save());
  }

  refresh() {
    this.#quietly(() => (this.unsaved ? this.#save() : this.#load()));
  }

  /** Run `task` once all that is on screen has been stored. */
  whenSaved(task) {
    return this.#inTurn(() => this.#save().then(task));
  }

  /** Have the server change the draft, as by adding files. `request` answers with the draft. */
  request(request) {
    return this.whenSaved(async () => {
      const answer = await request().catch((error) => {
        // It may have been done though no answer came.
        this.refresh();
        throw error;
      });
      await this.#receive(answer, { expected: true });
      this.#tabs.postMessage(null);
    });
  }

  dismissClashes() {
    this.clashes = null;
    this.page.draft();
  }

  #fetch() {
    return api(this.path, { query: { group: this.group } });
  }

  /** Requests go one at a time and in order. */
  #inTurn(task) {
    this.waiting += 1;
    this.page.status();
    const done = this.#queue.then(task).finally(() => {
      this.waiting -= 1;
      this.page.status();
    });
    this.#queue = done.catch(() => {});
    return done;
  }

  /** For tasks whose failure the page shows from `failure`. */
  #quietly(task) {
    this.#inTurn(task).catch((error) => {
      if (error !== this.failure) throw error;
    });
  }

  async #watched(task) {
    clearTimeout(this.#retry);
    try {
      await task();
      this.#pause = FIRST_PAUSE;
    } catch (error) {
      this.failure = error;
      if (!this.gone) this.#retry = setTimeout(() => this.refresh(), this.#pause);
      this.#pause = Math.min(2 * this.#pause, LONGEST_PAUSE);
      this.page.draft();
      throw error;
    }
  }

  #load() {
    return this.#watched(async () => this.#receive(await this.#fetch()));
  }

  async #save() {
    while (this.unsaved) await this.#watched(() => this.#send());
  }

  async #send() {
    const { revision } = this.draft;
    if (!same(this.#unanswered.at(-1)?.entries, this.entries)) {
      this.#unanswered.push({ name: backup.randomName(), entries: structuredClone(this.entries) });
      this.#backUp();
    }
    const { name, entries } = this.#unanswered.at(-1);
    const request = { method: "PUT", json: { revision, save: name, entries }, query: { group: this.group } };
    try {
      await this.#receive(await api(`${this.path}/entries`, request), { expected: true });
      this.#tabs.postMessage(null);
    } catch (error) {
      if (error.status !== 409) throw error;
      await this.#receive(await this.#fetch());
      if (this.draft.revision === revision) throw error;
    }
  }

  async #receive(draft, { expected = false } = {}) {
    const base = origin({ base: this.draft.entries, unanswered: this.#unanswered }, draft);
    const differs = !same(base, draft.entries);
    await this.page.calm(differs);
    // The server also changes entries by itself, when it guesses levels for a save whose answer was lost.
    const ownSave = base !== this.draft.entries && draft.revision === this.draft.revision + 1;
    const foreign = differs && !expected && !ownSave;
    if (foreign) this.clashes = [...(this.clashes ?? [])];
    this.entries = merge(base, this.entries, draft.entries, (...clash) => foreign && this.#clash(...clash));
    // A save that was made from an older revision can no longer arrive.
    if (draft.revision !== this.draft.revision) this.#unanswered = [];
    Object.assign(this, { draft, failure: null });
    this.#backUp();
    this.page.draft();
  }

  #clash(path, theirs) {
    this.clashes = [...(this.clashes ?? []), { path, theirs }];
  }

  #backUp() {
    const { entries: base, revision, expires } = this.draft;
    const record = { base, revision, expires, entries: this.entries, unanswered: this.#unanswered, written: Date.now() };
    this.backedUp = backup.keep(this.id, this.unsaved ? record : null);
  }
}
