// A student's work on one page: the `values` that Python last gave, and the `changes` made since.
//
// A tab keeps its own work through a reload. Whatever was typed or answered is also kept in the
// browser, under an id, until it is erased. So a link, an example or a new visit starts work with
// a new id, and the old work can be brought back.

const PREFIX = `bpe-lab-site/v1 ${new URL(".", location).pathname} `;

/** Use a storage, which a browser may forbid or find full. Return undefined if it does. */
function attempt(use) {
  try {
    return use() ?? null;
  } catch {
    return undefined;
  }
}

const isEdit = (name) => name !== "step";

export const remembered = (name) => attempt(() => JSON.parse(sessionStorage[PREFIX + name]));
export const remember = (name, value) =>
  attempt(() => sessionStorage.setItem(PREFIX + name, JSON.stringify(value)));

export class Work {
  constructor(page, values) {
    this.page = page;
    this.startAnew(values);
    Object.assign(this, remembered(page));
  }

  /** `typed` names the fields that the student wrote, and `own` says if there is work to keep. */
  startAnew(values) {
    const id = Math.random().toString(36).slice(2);
    Object.assign(this, { id, values, changes: {}, typed: [], own: false });
  }

  /** The values as the inputs show them. */
  get now() {
    return { ...this.values, ...this.changes };
  }

  /** Note a change. Python applies changes in the order in which they were made. */
  change(name, value, isTyped) {
    delete this.changes[name];
    this.changes[name] = value;
    if (isTyped && !this.typed.includes(name)) this.typed.push(name);
    this.own ||= Boolean(isTyped);
  }

  /** Take the values that Python made of the changes that it was `sent`. */
  settle(values, sent) {
    const later = Object.entries(this.changes).filter(([name, value]) => value !== sent[name]);
    const [before, changes] = [this.now, Object.fromEntries(later)];
    const isLost = (name) => before[name] && (changes[name] ?? values[name]) !== before[name];
    if (this.typed.some(isLost)) {
      // An example has replaced a typed text. What is set aside must not ask for it again.
      delete this.changes.example;
      this.save();
      this.startAnew(values);
    } else if (before.picks?.length && !values.picks.length && Object.keys(sent).some(isEdit)) {
      // Another text or setting has dropped the picks. Set the run aside as it was before that.
      const { typed, own } = this;
      Object.assign(this, { changes: { step: before.step }, own: true }).save();
      this.startAnew(values);
      Object.assign(this, { typed, own });
    }
    Object.assign(this, { values, changes });
  }

  /** Save the work, and say whether the browser took it. */
  save() {
    this.time = Date.now();
    const keep = () =>
      localStorage.setItem(`${PREFIX}${this.page} ${this.id}`, JSON.stringify(this));
    const results = [remember(this.page, this), this.own ? attempt(keep) : null];
    return !results.includes(undefined);
  }

  /** List the other work on this page that the browser holds, the latest first. */
  earlier() {
    const keys = attempt(() => Object.keys(localStorage)) ?? [];
    return keys
      .filter((key) => key.startsWith(`${PREFIX}${this.page} `) && !key.endsWith(this.id))
      .map((key) => attempt(() => JSON.parse(localStorage[key])))
      .filter(Boolean)
      .sort((one, other) => other.time - one.time);
  }

  /** Erase all work on this page from the browser. */
  erase() {
    for (const { id } of [this, ...this.earlier()]) {
      attempt(() => localStorage.removeItem(`${PREFIX}${this.page} ${id}`));
    }
  }
}
