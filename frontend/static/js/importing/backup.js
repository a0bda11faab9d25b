// Entries that have not reached the server wait in the browser's storage, which outlasts a reload or a closed tab.

const PREFIX = "sftlab.import.";

export const randomName = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

const thisPage = randomName();

/** Store this page's record of a draft, or with null delete it. Says whether the browser allowed that. */
export function keep(draftId, record) {
  const key = `${PREFIX}${draftId}.${thisPage}`;
  try {
    if (record) localStorage.setItem(key, JSON.stringify(record));
    else localStorage.removeItem(key);
    return true;
  } catch {
    return false;
  }
}

/** Take out the records that `wanted` picks by their draft's id. */
export function take(wanted) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    const found = keys.map((key) => [key, JSON.parse(localStorage.getItem(key))]);
    const taken = found.filter(([key, record]) => wanted(key.split(".")[2], record));
    for (const [key] of taken) localStorage.removeItem(key);
    return taken.map(([, record]) => record).sort((one, other) => one.written - other.written);
  } catch {
    return [];
  }
}

/** Entries name participants, so they do not stay in the browser once their draft's time is up. */
export const forgetExpired = () => take((_, { expires }) => new Date(expires) < new Date());
