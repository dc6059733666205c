// Keeps a visitor's work in the browser. The server's side is bpe/ui/workspace/autosave.py.
//
// IndexedDB has two stores. "records" holds rows: { session, tab, cause, record, digests, savedAt },
// where `session` is the row's id. "parts" holds the long texts that they refer to, by digest.

// In sessionStorage, which belongs to one tab and outlasts a reload:
const TAB = "bpe-lab-session"; // the id under which this tab last saved
const LEFT = "bpe-lab-left"; // its id, from when the page is left until it is loaded again
const PACKED = "bpe-lab"; // the whole workspace, as version 1 kept it

const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Run `work(rows, parts)` as one transaction, so that another tab never sees half of it. */
async function transaction(work) {
  const opening = indexedDB.open("bpe-lab", 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore("records", { keyPath: "session" });
    opening.result.createObjectStore("parts");
  };
  const database = await resultOf(opening);
  const open = database.transaction(["records", "parts"], "readwrite");
  database.close(); // this waits for the transaction
  const ended = new Promise((resolve, reject) => {
    open.oncomplete = resolve;
    open.onabort = () => reject(open.error);
  });
  const working = work(open.objectStore("records"), open.objectStore("parts"));
  return (await Promise.all([working, ended]))[0];
}

/** Delete the parts that no row refers to, and give all the rows. */
async function tidied(rows, parts) {
  const all = await resultOf(rows.getAll());
  const used = new Set(all.flatMap((row) => row.digests));
  for (const digest of await resultOf(parts.getAllKeys())) {
    if (!used.has(digest)) parts.delete(digest);
  }
  return all;
}

/** Do what the server asks, and give the parts that it wants, or else all the rows. */
const answer = (request) =>
  transaction(async (rows, parts) => {
    if (request.parts) {
      const texts = await Promise.all(request.parts.map((digest) => resultOf(parts.get(digest))));
      const found = request.parts.map((digest, place) => [digest, texts[place]]);
      return { parts: Object.fromEntries(found.filter(([, text]) => text)) };
    }
    if (request.erase) rows.clear();
    for (const id of request.delete ?? []) rows.delete(id);
    const deleted = request.erase || request.delete;
    return { rows: await (deleted ? tidied(rows, parts) : resultOf(rows.getAll())) };
  });

/** Store new parts, and then the rows if all of their parts are there. Give those that are not. */
const save = (newRows, newParts) =>
  transaction(async (rows, parts) => {
    for (const [digest, part] of Object.entries(newParts)) parts.put(part, digest);
    const stored = new Set(await resultOf(parts.getAllKeys()));
    const missing = newRows.flatMap((row) => row.digests).filter((digest) => !stored.has(digest));
    if (missing.length) return missing;
    // The tab's present work comes first, and is the newest.
    const now = Date.now();
    for (const [age, row] of newRows.entries()) {
      rows.put({ ...row, savedAt: row.savedAt || now - age });
    }
    await tidied(rows, parts);
    return [];
  });

/**
 * Find this tab's id, and the id of the tab whose work it starts from.
 *
 * A duplicated tab gets a copy of sessionStorage. It is told from a reload by the mark that a page
 * makes as it is left, and takes an id of its own, so that it never writes over the original's work.
 */
function identify() {
  const fresh = crypto.getRandomValues(new BigUint64Array(1))[0].toString(16);
  try {
    const origin = sessionStorage.getItem(TAB);
    const tab = sessionStorage.getItem(LEFT) ?? fresh;
    sessionStorage.removeItem(LEFT);
    addEventListener("pagehide", () => sessionStorage.setItem(LEFT, tab));
    addEventListener("pageshow", () => sessionStorage.removeItem(LEFT));
    const arrived = performance.getEntriesByType("navigation")[0]?.type === "navigate";
    return { tab, origin, arrived, packed: JSON.parse(sessionStorage.getItem(PACKED))?.packed };
  } catch {
    return { tab: fresh, origin: null }; // storage is turned off, as the first save will report
  }
}

/** Take a link's content out of the address in place, so that Back cannot bring it back. */
function hideLink() {
  const address = new URL(location);
  address.searchParams.delete("w");
  history.replaceState(history.state, "", address);
}

let identity = null; // one for the page, though Streamlit may build the component again

export class Autosave {
  constructor() {
    identity ??= identify();
    hideLink();
    Object.assign(this, { queue: Promise.resolve(), said: {}, saved: new Map() });
    this.otherTabs = new BroadcastChannel("bpe-lab");
    this.otherTabs.onmessage = () => {
      this.update = () => {}; // what was erased must not be saved again
      location.reload();
    };
    // After a lost connection, Streamlit would wait for the next click to start the new session,
    // and that click or upload would be lost. A message starts it at once.
    this.connection = new MutationObserver(() => this.say({}));
    this.connection.observe(document.querySelector("[data-st=app]"), {
      attributeFilter: ["data-test-connection-state"],
    });
  }

  close() {
    this.connection.disconnect();
    this.otherTabs.close();
  }

  /** Streamlit passes on only the latest message, so each repeats what the earlier ones said. */
  say(news) {
    this.send(Object.assign(this.said, news));
  }

  update(data) {
    this.latest = data;
    this.queue = this.queue.then(() => this.handle(data));
  }

  async handle(data) {
    const { session, request } = data;
    if (session !== this.said.session) {
      this.said = { session, reconnected: Boolean(this.said.session) };
      this.saved.clear();
    }
    const news = {};
    const isAsked = request && request.id !== this.answered;
    if (isAsked) this.answered = request.id;
    if (isAsked && request.erase) this.isErasing = true;
    const canStore = await this.store(data, news, isAsked ? request : null);
    if (this.isErasing && (this.saved.size || !canStore)) {
      this.otherTabs.postMessage("erased");
      return location.reload();
    }
    if (canStore === Boolean(this.said.failed)) news.failed = !canStore;
    // Streamlit repeats our last message with every later one, so it must not stay a large one.
    if (!request && this.said.reply) {
      if (JSON.stringify(this.said.reply).length > 10_000) news.reply = null;
      else this.said.reply = null;
    }
    this.said.missing = [];
    if (Object.keys(news).length) this.say(news);
  }

  /** Answer a request and save the rows that have changed. Resolve to whether storage works. */
  async store(data, news, request) {
    if (request) {
      news.reply = { id: request.id, rows: [], ...identity };
      this.saved.clear(); // another tab may have deleted them
    }
    try {
      // Deleting comes first, to make room. Listing comes last, to include what is saved now.
      if (request?.erase || request?.delete) await answer(request);
      await this.saveChanged(data, news);
      return true;
    } catch {
      return false;
    } finally {
      const listing = request && answer({ parts: request.parts }).catch(() => ({}));
      if (listing) Object.assign(news.reply, await listing);
    }
  }

  async saveChanged(data, news) {
    const rows = data.rows.filter((row) => this.saved.get(row.session) !== row.record);
    if (!rows.length) return;
    const missing = await save(rows, data.parts);
    if (missing.length) {
      if (data === this.latest) news.missing = missing;
      return;
    }
    for (const row of rows) this.saved.set(row.session, row.record);
    identity = { tab: identity.tab, origin: identity.tab };
    sessionStorage.setItem(TAB, identity.tab);
    sessionStorage.removeItem(PACKED);
  }
}
