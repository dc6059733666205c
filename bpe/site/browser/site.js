// The site's pages. A page opens on a recording, and goes live once Python has started in a worker.
// Going to another page only replaces the document's content, so that Python keeps running.

import { copyButton, h, setText } from "../../display/browser/dom.js";
import { remember, remembered, Work } from "./kept.js";
import { Parts } from "./parts.js";

const SLOW_MS = 500; // an answer that takes longer gets a notice, with Stop
const FROM_DISK =
  "This page was opened from disk, where a browser does not start Python. The recorded example " +
  "and the questions work, but the inputs need the site to be on a web server.";
const NO_RUNTIME =
  "Python could not be loaded, so the inputs are off, and this is a recorded example. " +
  "Anything that you typed is kept. Reload the page to try again.";

const byId = (id) => document.getElementById(id);
const dated = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "medium" }).format;
const site = JSON.parse(byId("site").textContent);
const works = {}; // by page
let current = null; // the open page

/** The worker. It answers one request at a time. */
const python = {
  worker: null,
  ready: false,
  loaded: 0, // the share of its files that have come
  doing: "",
  asked: null, // the request that is being answered, and its page
  failure: location.protocol === "file:" ? FROM_DISK : "",

  start() {
    if (this.worker || this.failure) return;
    try {
      this.worker = new Worker(site.files["worker.js"], { type: "module" });
      this.worker.onerror = () => this.hear({ failed: true });
      this.worker.onmessage = ({ data }) => this.hear(data);
      this.worker.postMessage(site);
    } catch {
      this.hear({ failed: true });
    }
  },

  stop() {
    this.worker?.terminate();
    Object.assign(this, { worker: null, ready: false, loaded: 0, asked: null });
  },

  /** Drop the request. Python starts again, and its page waits for the student's next move. */
  giveUp(notice) {
    Object.assign(this.asked.page, { notice, wanted: false, action: null });
    this.stop();
    this.start();
    current.showStatus();
  },

  ask(page, request) {
    Object.assign(this, { asked: { page, request, slow: false }, doing: "" });
    const { asked } = this;
    setTimeout(() => Object.assign(asked, { slow: true }) && current.showStatus(), SLOW_MS);
    this.worker.postMessage(JSON.stringify(request));
  },

  hear({ reply, broke, failed, ...news }) {
    const { asked } = Object.assign(this, news);
    if (failed) {
      this.stop();
      this.failure = NO_RUNTIME;
      current.showRecording();
    } else if (broke) {
      this.giveUp(`Python could not do this: ${broke}`); // it may be past mending
    } else if (reply) {
      this.asked = null;
      asked.page.take(JSON.parse(reply), asked.request);
    }
    current.send();
  },
};

/** Tell whether two pages' values give the same pictures. The player finds its step itself. */
const same = (one, other) =>
  Object.keys(one).every((page) =>
    Object.keys(one[page]).every(
      (name) =>
        name === "step" || JSON.stringify(one[page][name]) === JSON.stringify(other[page][name]),
    ),
  );

/** The open page. `parts.js` reads its values, and tells it what the student does. */
class Page {
  constructor({ page, live, recordings }) {
    Object.assign(this, { name: page, live, recordings, site, notice: "" });
    this.look = remembered("look") ?? { mode: "symbols", predict: false, beats: false };
    this.parts = new Parts(byId("parts"), this);
    this.opening = recordings[0].work;
    for (const [name, values] of Object.entries(this.opening)) {
      works[name] ??= new Work(name, values);
    }
    this.work = works[page];
  }

  get failure() {
    return python.failure;
  }

  /** The values that decide what this page shows, by page. */
  get now() {
    return Object.fromEntries(Object.keys(this.opening).map((name) => [name, works[name].now]));
  }

  /** The values for the inputs. Without Python, they are those of the recording. */
  get values() {
    const isOwn = !this.failure || same(this.answer.work, this.now);
    return (isOwn ? this.now : this.answer.work)[this.name] ?? {};
  }

  open() {
    this.followLink();
    this.showRecording();
    this.askQuestion();
    if (!this.live) return;
    byId("share").replaceChildren(copyButton("Copy link", () => this.link()));
    byId("erase").onclick = () => this.erase();
    byId("stop").onclick = () => {
      const last = python.doing && `Last step: ${python.doing}.`;
      python.giveUp(`Stopped. Your work is kept. ${last}`);
    };
    python.start();
    this.send();
  }

  /** Take the work in the address's fragment. It then leaves the address, so a reload keeps edits. */
  followLink() {
    if (!location.hash || !this.live) return;
    try {
      const { look, ...linked } = JSON.parse(new URLSearchParams(location.hash.slice(1)).get("v1"));
      for (const name of Object.keys(this.opening).filter((name) => linked[name])) {
        // Answers are in no link, and stay. Only the student's own press of a button runs code.
        const { tried } = works[name].values;
        works[name].startAnew({ ...this.opening[name], ...linked[name], ...(tried && { tried }) });
        works[name].save();
      }
      if (look) this.settled(look);
    } catch {
      this.notice = "This link is incomplete, or from a newer site. Ask for the whole link.";
    }
    history.replaceState(null, "", location.pathname + location.search);
  }

  /** Write a link to what is on screen. */
  link() {
    const shown = Object.entries(this.answer.link).map(([page, values]) => {
      const fields = Object.keys(values).map((name) => [name, works[page].now[name]]);
      return [page, Object.fromEntries(fields)];
    });
    const v1 = JSON.stringify({ ...Object.fromEntries(shown), look: this.look });
    return new URL(`#${new URLSearchParams({ v1 })}`, location).href;
  }

  showRecording() {
    const fitting = this.recordings.find(({ work }) => same(work, this.now));
    this.draw(fitting ?? this.recordings[0]);
    this.wanted = !fitting;
    if (this.live) this.showEarlier();
  }

  draw(answer, isWindow) {
    const hadFocus = byId("parts").contains(document.activeElement);
    this.answer = answer;
    this.parts.draw(answer.parts, isWindow);
    if (hadFocus && document.activeElement === document.body) {
      [...byId("parts").querySelectorAll(".action")].at(-1)?.focus({ preventScroll: true });
    }
    const inputs = byId("parts").querySelectorAll(
      ":is(.box, .field, .choices, .switch) *, .action",
    );
    for (const input of this.failure ? inputs : []) {
      if (!("disabled" in input)) continue;
      Object.assign(input, { [input.matches("textarea") ? "readOnly" : "disabled"]: true });
      input.setAttribute("aria-describedby", "notice");
    }
  }

  // What the student does

  change(name, value, isTyped) {
    this.work.change(name, value, isTyped);
    this.want();
  }

  press(action) {
    if (this.action || python.asked?.request.action) return; // the second click of a double-click
    this.action = action;
    this.work.own ||= this.name === "exercises";
    this.want();
  }

  /** Pick a step by hand, unless the ids that name it are those of an earlier text. */
  pick(action) {
    if (same(this.answer.work, this.now)) this.press(action);
  }

  askWindow(request) {
    Object.assign(this, { window: request, wanted: true });
    this.send();
  }

  settled({ mode, predict = this.look.predict, beats = this.look.beats, stepsDone }) {
    this.look = { mode, predict, beats };
    remember("look", this.look);
    if (stepsDone === undefined || !("step" in (this.work?.values ?? {}))) return;
    if (!same(this.answer.work, this.now)) return; // that was a step of an earlier text
    this.work.change("step", stepsDone);
    this.work.save();
  }

  want() {
    Object.assign(this, { wanted: true, notice: "", window: null });
    if (!this.work.save()) {
      this.notice =
        "This browser's storage is full or switched off, so it is not keeping your work.";
    }
    this.send();
  }

  // Talking to Python

  send() {
    if (this.wanted && python.ready && !python.asked) {
      const sent = Object.keys(this.opening).map((name) => {
        const { values, changes } = works[name];
        return [name, { values, changes: { ...changes } }];
      });
      const { name: page, action, window } = this;
      python.ask(this, { page, work: Object.fromEntries(sent), action, window });
      Object.assign(this, { wanted: false, action: null, window: null });
    }
    this.showStatus();
  }

  take(answer, request) {
    if (answer.refused) {
      for (const [name, values] of Object.entries(this.opening)) works[name].startAnew(values);
      if (this === current) this.showReplaced();
      this.notice = answer.refused;
      return;
    }
    const isSame = same(answer.work, this.answer.work);
    for (const [name, values] of Object.entries(answer.work)) {
      const [work, sent] = [works[name], request.work[name]];
      if (work.values !== sent.values) return; // a link or earlier work has come in since
      if (!isSame) delete work.changes.step;
      work.settle(values, sent.changes);
      work.save();
    }
    if (this !== current) return;
    this.draw(answer, isSame && !request.action);
    this.showEarlier();
  }

  // What surrounds the parts

  showStatus() {
    if (!this.live) return;
    const { ready, asked, loaded, doing, failure } = python;
    const [isStarting, isSlow] = [!failure && !ready, Boolean(asked?.slow)];
    const isBehind = !failure && !same(this.answer.work, this.now);
    byId("parts").classList.toggle("behind", isBehind && (!asked || isSlow));
    byId("parts").ariaBusy = !failure && Boolean(!ready || this.wanted || asked);
    byId("share").firstChild.disabled = isBehind;
    setText(byId("notice"), failure || this.notice);
    const used = isBehind || this.action ? "Your input is kept, and will be used." : "";
    const starting = isStarting ? `Starting Python in your browser. ${used}` : "";
    setText(byId("doing"), isSlow ? `${doing || "Working"}…` : starting);
    if (isStarting && loaded < 1) byId("progress").value = loaded;
    else byId("progress").removeAttribute("value");
    byId("working").hidden = !isStarting && !isSlow;
    byId("stop").hidden = !isSlow;
  }

  /** Offer the work that a link, an example or a new visit has set aside. */
  showEarlier() {
    const earlier = this.work.earlier();
    const offered = earlier.map(({ id }) => id).join();
    if (offered === this.offered) return;
    this.offered = offered;
    const bring = (old) => () => {
      Object.assign(this.work, old);
      this.showReplaced();
    };
    const buttons = earlier.map((old) => h("button", { onclick: bring(old) }, dated(old.time)));
    Object.assign(byId("earlier"), { hidden: !offered, open: false });
    byId("earlier").lastElementChild.replaceChildren(...buttons);
  }

  erase() {
    if (!confirm("Erase all your work on this page from this browser?")) return;
    this.work.erase();
    this.work.startAnew(this.opening[this.name]);
    this.showReplaced();
  }

  /** Show other work that has taken the place of the page's. */
  showReplaced() {
    this.showRecording();
    this.want();
    document.querySelector("h1").focus();
  }

  askQuestion() {
    const answers = [...document.querySelectorAll("#question input")];
    const mark = (answer) => {
      const { verdict, tone } = answer.dataset;
      const said = document.querySelector("#question p");
      Object.assign(said, { textContent: verdict, className: `message ${tone}` });
      remember(`${this.name} answer`, Object.assign(answer, { checked: true }).value);
    };
    for (const answer of answers) {
      answer.onchange = () => mark(answer);
      if (answer.value === remembered(`${this.name} answer`)) mark(answer);
    }
  }
}

function openPage() {
  current = new Page(JSON.parse(byId("data").textContent));
  current.open();
}

/** Show the page at the document's address. If it cannot be fetched, the browser loads it. */
async function turnPage() {
  const address = location.pathname;
  try {
    const html = await (await fetch(address, { cache: "no-cache" })).text();
    const fetched = new DOMParser().parseFromString(html, "text/html");
    if (fetched.getElementById("site").textContent !== byId("site").textContent) throw html;
    if (address !== location.pathname) return; // a later click has overtaken this one
    current.parts.draw([]);
    document.title = fetched.title;
    for (const name of ["header", "main"]) {
      document.querySelector(name).replaceWith(fetched.querySelector(name));
    }
  } catch {
    return location.reload();
  }
  openPage();
  scrollTo(0, 0);
  document.querySelector("h1").focus({ preventScroll: true });
}

/** Load this page again if a cache has given it from before the site was rebuilt. */
async function checkVersion() {
  const { version } = await (await fetch("site.json", { cache: "no-store" })).json();
  if (version === site.version || remembered("reloaded for") === version) return;
  if (remember("reloaded for", version) === null) location.reload();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href*=".html"]:not([target])');
  if (!link || python.failure || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.href);
  turnPage();
});
addEventListener("popstate", turnPage);
// From disk, each chapter is a new document, and the presentation must go on in it.
addEventListener("pagehide", () => remember("slide", document.documentElement.dataset.slide ?? ""));
if (remembered("slide")) document.documentElement.dataset.slide = remembered("slide");
openPage();
if (!python.failure) checkVersion().catch(() => {});
