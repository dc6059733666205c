// The player. It replays frames that Python recorded, and does not know what algorithm made them.
// bpe/display/player.py describes a frame, and bpe/display/player.py the data around it.
//
// A step usually has one phase, "choice", which explains what happens next. Predict puts a "vote"
// before that. Showing the code puts a "survey" before it and a "result" after it.

import { Bars } from "./bars.js";
import { clamp, h, number, pager, setText } from "./dom.js";
import { History } from "./history.js";
import { listenForKeys } from "./keys.js";
import { modeMenu, Painter } from "./painter.js";
import { drawSentence, verdict } from "./sentence.js";
import { TextCard } from "./text_card.js";
import { addTooltip } from "./tooltip.js";
import { Transport } from "./transport.js";

const CODE_PHASES = ["survey", "choice", "result"];
const SETTLE_MS = 300; // how long a step must stay before the server is told of it
const REPORT_EVERY = 50; // steps during play, so that the server can send the next window

/** Steps through a replay. The host sets `send` if there is a server to report to. */
export class Player {
  constructor(parent) {
    Object.assign(this, { step: 0, phase: "choice", options: {}, answer: null, timer: null });
    this.build();
    parent.append(this.root);
    this.listen();
  }

  build() {
    const button = (label, title, onclick) =>
      h("button", { type: "button", title, onclick }, label);
    const toggle = (name, label, title) => button(label, title, () => this.toggle(name));
    this.toggles = {
      predict: toggle("predict", "Predict", "Hide the answer until you have guessed it (V)"),
      beats: toggle("beats", "Show code", "Take each step in three parts, with its code lit (C)"),
    };
    this.presenter = button("Present", "Fill the screen (P)", () => this.act("present"));
    this.undo = button("", null, () => this.report({ undo: true }));
    this.transport = new Transport(
      (name) => this.act(name),
      (step) => this.go(step),
    );
    this.figures = h("div.figures");
    this.sentence = h("div.sentence", { role: "status" });
    this.tools = h(".tools");
    const modes = h(".modes", {}, this.toggles.predict, this.toggles.beats, this.presenter);
    this.card = new TextCard(h("div.title", {}, "Tokens", this.tools, modes));
    [this.barsTitle, this.barsHint, this.historyTitle] = [h(""), h(".hint"), h(".title")];
    this.bars = new Bars(
      (candidate, repeated) => this.choose(candidate, repeated),
      (tokens) => this.card.text.lightRun(tokens),
    );
    this.code = h("div.card.code");
    this.history = new History();
    this.root = h(
      "div.lab.player",
      { tabindex: -1, role: "group", "aria-label": "Player" },
      h("div.transport", {}, this.transport.elements, this.figures),
      h("div.said", {}, this.sentence, this.undo),
      this.card.element,
      h("div.card.pairs", {}, h("div.title", {}, this.barsTitle, this.barsHint), this.bars.element),
      this.code,
      h("div.card.merges", {}, this.historyTitle, this.history.element),
    );
    this.hideTooltip = addTooltip(this.root);
  }

  listen() {
    const { root } = this;
    // After a click, Space should play, and not press that button again.
    root.addEventListener("click", ({ detail, target }) => {
      if (detail && target.closest("button")) root.focus({ preventScroll: true });
    });
    root.addEventListener("change", ({ target }) => {
      if (target.matches("select:hover")) root.focus({ preventScroll: true });
    });
    this.listeners = new AbortController();
    const { signal } = this.listeners;
    const onAction = (name) => (name === "leave" && !this.presenting ? false : this.act(name));
    listenForKeys(root, onAction, signal);
    const onFullscreen = () => {
      if (!document.fullscreenElement && this.presenting) this.present(false);
    };
    document.addEventListener("fullscreenchange", onFullscreen, { signal });
    // Another control, such as Share, must find the server on the step that is on screen.
    const onLeave = (event) => {
      if (event.composedPath().includes(root) || !(this.timer || this.settling)) return;
      this.pause();
      this.report();
    };
    for (const name of ["pointerdown", "focusin"]) {
      document.addEventListener(name, onLeave, { capture: true, signal });
    }
  }

  /** Stop, and leave the page. */
  close() {
    this.pause();
    clearTimeout(this.settling);
    this.listeners.abort();
    this.root.remove();
  }

  /** Take new data. `seek` changes when the server, and not this player, has moved the step. */
  update({ window, step, seek, options, owner, glimpse, editable, undoLabel, compact, foldMenu }) {
    const moved = seek !== this.seek;
    if (!moved && window === this.windowText && owner === this.owner) return;
    const textBefore = this.textKey();
    Object.assign(this, { seek, owner, glimpse, editable, foldMenu });
    this.root.classList.toggle("compact", Boolean(compact));
    Object.assign(this.undo, { hidden: !undoLabel, textContent: undoLabel });
    if (window !== this.windowText) {
      this.windowText = window;
      this.window = JSON.parse(window);
      this.transport.load(this.window);
      setText(this.historyTitle, this.window.wording.history);
      this.history.element.ariaLabel = this.window.wording.history;
    }
    this.step = clamp(moved ? step : this.step, 0, this.window.total);
    if (moved) {
      this.pause();
      Object.assign(this, { options, answer: null });
    }
    if (moved || !this.phases().includes(this.phase)) this.phase = this.phases()[0];
    if (!this.frame) this.report(); // it has been stepped beyond this window since it asked
    this.painter = new Painter(this.window.legend, this.options.mode);
    if (textBefore !== this.textKey()) this.loadText();
    this.draw();
  }

  /** Return a string that changes whenever the text must be built again. */
  textKey() {
    return [this.owner, this.window?.page, this.options.mode].join();
  }

  loadText() {
    const { page, pages } = this.window;
    this.card.load(this.window, this.painter);
    this.history.clear();
    const onMode = (mode) => {
      this.options.mode = mode;
      this.painter = new Painter(this.window.legend, mode);
      this.loadText();
      this.draw();
      this.tools.querySelector("select").focus();
      this.report();
    };
    const turner = this.send && pager(page, pages, (to) => this.report({ page: to }));
    this.tools.replaceChildren(modeMenu(this.options.mode, onMode, this.foldMenu), turner ?? "");
  }

  /** The frame of the present step, or undefined while its window is on the way. */
  get frame() {
    return this.window.frames[this.step - this.window.first];
  }

  /** The number of steps whose effect is on screen. A result shows its own step as done. */
  get stepsDone() {
    return this.phase === "result" ? this.step + 1 : this.step;
  }

  get showsCode() {
    return Boolean(this.options.beats) && this.window.code.length > 0;
  }

  /** The steps that can be reached. With no server, they are those of the one window. */
  get reach() {
    const { first, frames, total } = this.window;
    return this.send ? { first: 0, last: total } : { first, last: first + frames.length - 1 };
  }

  /** List the phases of the present step, in order. */
  phases() {
    if (this.step >= this.reach.last) return ["choice"];
    const vote = this.options.predict && this.frame?.candidates.length !== 0 ? ["vote"] : [];
    return [...vote, ...(this.showsCode ? CODE_PHASES : ["choice"])];
  }

  /** Do what a button or a key stands for. */
  act(name) {
    if (name === "present" || name === "leave") this.present(!this.presenting);
    else if (name in this.toggles) this.toggle(name);
    else if (name === "play" && !this.timer) this.play();
    else {
      this.pause();
      if (name === "first" || name === "last") this.go(this.reach[name]);
      else if (name !== "play") this.advance(name === "forward" ? 1 : -1);
    }
  }

  /** Move one phase forward (1) or back (-1). */
  advance(by) {
    const phases = this.phases();
    const phase = phases[phases.indexOf(this.phase) + by];
    if (phase) {
      const before = this.stepsDone;
      this.phase = phase;
      this.draw();
      if (this.stepsDone !== before) this.reportSoon();
    } else if (this.step + by >= this.reach.first) this.go(this.step + by, by < 0);
  }

  /** Move to a step's first phase, or to its last. */
  go(step, toLastPhase = false) {
    this.step = clamp(step, this.reach.first, this.reach.last);
    this.phase = this.phases().at(toLastPhase ? -1 : 0);
    this.answer = null;
    this.draw();
    if (this.glimpse || (this.timer && this.step % REPORT_EVERY === 0)) this.report();
    else this.reportSoon();
  }

  reportSoon() {
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.report(), this.frame ? SETTLE_MS : 30);
  }

  /** Tell the server the step and the options, with any request in `more`. */
  report(more = {}) {
    this.glimpse = false; // a report brings the whole window, or after a jump another glimpse
    clearTimeout(this.settling);
    this.settling = null;
    const { seek, owner, stepsDone, options } = this;
    this.send?.({ seek, owner, step: stepsDone, ...options, ...more });
  }

  play() {
    if (this.step >= this.reach.last) this.go(0);
    const tick = () => {
      this.timer = setTimeout(tick, 1000 / this.transport.speed.value);
      if (this.frame) this.advance(1);
      if (this.step >= this.reach.last) this.pause();
    };
    this.timer = setTimeout(tick, 250);
    this.transport.play.textContent = "Pause";
    this.sentence.setAttribute("aria-live", "off");
  }

  pause() {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = null;
    this.transport.play.textContent = "Play";
    this.sentence.removeAttribute("aria-live");
  }

  /** Turn Predict or the code on or off. */
  toggle(name) {
    if (this.toggles[name].hidden) return;
    this.options[name] = !this.options[name];
    this.go(this.stepsDone);
  }

  /** Enter or leave the full screen. */
  present(on) {
    this.presenting = on;
    this.root.classList.toggle("presenting", on);
    this.presenter.textContent = on ? "Exit" : "Present";
    this.root.focus({ preventScroll: true });
    // If the browser refuses full screen, the player still fills the window.
    if (on) this.root.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement) document.exitFullscreen();
  }

  /** Whether a click on a bar changes the run. It never does in Predict, where clicks answer. */
  get picking() {
    return this.editable && !this.options.predict && this.phase !== "result";
  }

  /** Take a click on a bar as an answer, a step, or a pick by hand. */
  choose(candidate, repeated) {
    if (this.phase === "vote") {
      Object.assign(this, { answer: candidate, phase: "choice" });
      this.draw();
    } else if (this.picking && candidate.chosen) this.go(this.step + 1);
    // The second click of a double-click lands on a bar that the user has not yet seen.
    else if (this.picking && !repeated) this.report({ pick: candidate.tokens });
  }

  draw() {
    const { frame, phase, answer, stepsDone, painter, window } = this;
    const { wording } = window;
    this.hideTooltip();
    this.transport.show(stepsDone, window);
    this.root.classList.toggle("waiting", !frame);
    this.drawModes();
    if (frame) {
      this.drawFigures((window.frames[stepsDone - window.first] ?? frame).figures);
      const options = { withAdvice: this.editable };
      this.sentence.replaceChildren(...drawSentence(this.words(), painter, options));
      let hint = "";
      if (phase === "vote") hint = "click your answer";
      else if (this.picking && frame.candidates.length) hint = wording.pick;
      this.bars.show(frame.candidates, painter, { phase, answer, hint });
      setText(this.barsTitle, phase === "vote" ? "Candidates" : wording.candidates);
      setText(this.barsHint, hint);
      this.history.show(stepsDone, window, painter);
    }
    this.card.show(stepsDone, phase); // last, because it measures the finished layout
  }

  /** Return the sentence of the present phase. */
  words() {
    const { wording, changes } = this.window;
    if (this.phase === "vote") return [{ strong: wording.question }, " Click one, or step on."];
    if (this.phase === "survey") return wording.survey;
    if (this.phase === "result") return [...wording.result, ...changes[this.step + 1].sentence];
    return [...(this.answer ? verdict(this.answer, wording) : []), ...this.frame.sentence];
  }

  drawFigures(figures) {
    const { total, wording } = this.window;
    const all = { [`of ${number(total)} ${wording.steps}`]: number(this.stepsDone), ...figures };
    const entries = Object.entries(all);
    if (this.figures.children.length !== entries.length) {
      this.figures.replaceChildren(...entries.map(() => h("", {}, h("strong"), " ", h(""))));
    }
    entries.forEach(([label, value], n) => {
      const { firstChild, lastChild } = this.figures.children[n];
      setText(firstChild, value);
      setText(lastChild, label);
    });
  }

  drawModes() {
    const { code, total } = this.window;
    for (const [name, button] of Object.entries(this.toggles)) {
      button.setAttribute("aria-pressed", Boolean(this.options[name]));
    }
    this.toggles.beats.hidden = !code.length;
    this.root.classList.toggle("with-code", this.showsCode);
    const running = (phase) => phase === this.phase && this.step < total;
    const line = ({ text, phase }) => h(running(phase) ? "div.running" : "div", {}, text);
    this.code.replaceChildren(...(this.showsCode ? code.map(line) : []));
  }
}
