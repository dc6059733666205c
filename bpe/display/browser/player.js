// The player. It replays frames that Python recorded, and does not know what algorithm made them.
// bpe/display/player.py describes a frame and the window around it, and mount.js the host.
//
// A step usually has one phase, "choice", which explains what happens next. Predict puts a "vote"
// before that. Showing the code puts a "survey" before it and a "result" after it.

import { Bars } from "./bars.js";
import { History, Transport } from "./controls.js";
import { clamp, fold, h, number, pager, setText } from "./dom.js";
import { listenForKeys } from "./keys.js";
import { modeMenu, Painter } from "./painter.js";
import { TextCard } from "./text_card.js";
import { addTooltip } from "./tooltip.js";

const CODE_PHASES = ["survey", "choice", "result"];
const SETTLE_MS = 300; // how long a step must stay before the host is told of it
const JUMP_MS = 30; // and before its window is asked for, while the slider is dragged
const HURRIED_MS = 400; // faster steps are not animated, or one's motion would slow the next
const WINDOW = 400; // steps to ask for, which stay under a megabyte
const FEW = 12; // after a jump in a long run, since these come much sooner
const NEAR = 60; // the next window is asked for this many steps before it is needed
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** Say whether a vote's answer was right, and give its figure if the step takes another. */
function verdict({ tokens, figure, best, mark }, { verb }) {
  const right = mark === "tied" ? "Right: it ties." : "Right.";
  const judged = [{ strong: best ? right : "Not quite." }, " "];
  if (mark === "next") return judged;
  const named = tokens.flatMap((token, n) => (n ? [" + ", { token }] : [{ token }]));
  return [...judged, ...named, `${verb}${figure}. `];
}

/** Steps through a replay. */
export class Player {
  constructor(parent, host) {
    Object.assign(this, { host, step: 0, phase: "choice", answer: null, timer: null });
    this.options = { mode: "symbols", predict: false, beats: false };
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
    this.undo = button("", null, () => this.tell("onUndo"));
    this.undo.hidden = true;
    this.transport = new Transport(
      (name) => this.act(name),
      (step) => this.go(step),
    );
    this.figures = h("div.figures");
    this.sentence = h("div.sentence", { role: "status" });
    this.turner = h(".tools");
    this.modeMenu = modeMenu(this.options.mode, (mode) => {
      this.draw(this.window, { mode });
      this.tell("onSettle");
    });
    this.extras = fold("Options", this.transport.speed, this.modeMenu, this.toggles.beats);
    const modes = h(".modes", {}, this.extras.element, this.toggles.predict, this.presenter);
    this.card = new TextCard(h("div.title", {}, "Tokens", this.turner, modes), () =>
      this.turn(null),
    );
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
    listenForKeys(root, (name) => this.needs(name) && this.act(name), signal);
    const onFullscreen = () => {
      if (!document.fullscreenElement && this.presenting) this.present(false);
    };
    document.addEventListener("fullscreenchange", onFullscreen, { signal });
    // Any other control, such as Share, must find the host in the state that is on screen.
    const onLeave = (event) => {
      if (event.composedPath().includes(root) || !(this.timer || this.settling)) return;
      this.pause();
      this.tell("onSettle");
    };
    for (const name of ["pointerdown", "focusin", "click"]) {
      document.addEventListener(name, onLeave, { capture: true, signal });
    }
  }

  /** Stop, and leave the page. */
  close() {
    for (const timer of [this.timer, this.settling, this.asking]) clearTimeout(timer);
    this.listeners.abort();
    this.root.remove();
  }

  /**
   * All that decides what is on screen. `stepsDone` counts the steps whose effect is shown, and
   * `request` is the one for the window that it has or is waiting for.
   */
  get state() {
    const { step, phase, stepsDone, request, window } = this;
    const page = request.page ?? window.page;
    return { name: window.name, step, phase, stepsDone, page, request, ...this.options };
  }

  /** Take a window and the host's settings. */
  draw(window, { step, phase, compact, undoLabel, ...given }) {
    const before = { window: this.window, look: JSON.stringify(this.options), ...this.options };
    for (const name of Object.keys(this.options)) this.options[name] = given[name] ?? before[name];
    if (compact !== undefined) this.root.classList.toggle("compact", compact);
    if (undoLabel !== undefined) {
      Object.assign(this.undo, { hidden: !undoLabel, textContent: undoLabel });
    }
    const isOther = window.name !== before.window?.name;
    this.window = window;
    this.step = clamp(step ?? (isOther ? this.stepsDone : this.step), 0, window.total);
    if (step !== undefined) this.pause();
    // A phase and an answer belong to one step of one replay.
    if (isOther || step !== undefined) {
      Object.assign(this, { phase, answer: null, passed: 0, request: window.request });
    } else if (window === before.window && before.look === JSON.stringify(this.options)) {
      if (this.couldPick === this.picking) return;
    }
    if (!this.phases().includes(this.phase)) this.phase = this.phases()[0];

    const { mode, beats } = this.options;
    if (mode !== before.mode || beats !== before.beats) {
      this.modeMenu.value = mode;
      this.extras.open(true);
    }
    if (window !== before.window) this.transport.load(window);
    this.painter = new Painter(window.legend, mode);
    const isTurned = !isOther && window.page !== before.window.page;
    if (isOther || isTurned || mode !== before.mode) this.loadText();
    else this.card.text.extend(window.stretch, this.painter);
    this.loadPager();
    this.show();
    if (!this.frame) this.fetch(); // it was stepped on while this window was on its way
    if (isTurned && this.request.page === null) this.tell("onSettle");
  }

  loadText() {
    this.card.load(this.window, this.painter);
    this.history.clear();
    setText(this.historyTitle, this.window.wording.history);
    this.history.element.ariaLabel = this.window.wording.history;
  }

  loadPager() {
    const { page, pages } = this.window;
    const shown = this.host.onWindow ? `${page} of ${pages}` : "";
    if (shown === this.paging) return;
    this.paging = shown;
    const hadFocus = this.turner.matches(":focus-within");
    this.turner.replaceChildren((shown && pager(page, pages, (to) => this.turn(to))) || "");
    if (hadFocus) this.card.pane.focus({ preventScroll: true });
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
    return this.options.beats && this.window.code.length > 0;
  }

  /** The first and the last step of the window. */
  get held() {
    const { first, frames } = this.window;
    return { first, last: first + frames.length - 1 };
  }

  /** The steps that can be reached: all, if the host can bring other windows. */
  get reach() {
    return this.host.onWindow ? { first: 0, last: this.window.total } : this.held;
  }

  /** List the phases of the present step, in order. */
  phases() {
    if (this.step >= this.reach.last) return ["choice"];
    const vote = this.options.predict && this.frame?.candidates.length !== 0 ? ["vote"] : [];
    return [...vote, ...(this.showsCode ? CODE_PHASES : ["choice"])];
  }

  /** Say whether a key has work to do here. If not, the page may have a use for it. */
  needs(name) {
    const { step, phase, reach } = this;
    const isAtStart = step <= reach.first && phase === this.phases()[0];
    const spare = { leave: true, back: isAtStart, forward: step >= reach.last }[name];
    return Boolean(this.presenting) || !spare;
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
      this.phase = phase;
      this.moved();
    } else if (this.step + by >= this.reach.first) this.go(this.step + by, { toEnd: by < 0 });
  }

  /** Move to a step's first phase, or to its last. `passed` counts the idle steps on the way. */
  go(step, { toEnd = false, passed = 0 } = {}) {
    this.step = clamp(step, this.reach.first, this.reach.last);
    Object.assign(this, { phase: this.phases().at(toEnd ? -1 : 0), answer: null, passed });
    this.moved();
  }

  /** Show what the user has changed, and tell the host once it has stayed so for a moment. */
  moved() {
    const now = performance.now();
    this.show(!stillness.matches && !(now - this.movedAt < HURRIED_MS));
    this.movedAt = now;
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.tell("onSettle"), SETTLE_MS);
    clearTimeout(this.asking);
    this.asking = setTimeout(() => this.fetch(), this.frame ? 0 : JUMP_MS);
  }

  /** Give the host's callback the present state. */
  tell(callback, ...more) {
    clearTimeout(this.settling);
    this.settling = null;
    this.host[callback]?.(this.state, ...more);
  }

  /** Ask for another window, if the step is near the edge of this one and none is on its way. */
  fetch() {
    const { step, request, window, held } = this;
    const isComing = JSON.stringify(request) !== JSON.stringify(window.request);
    if (isComing && Math.abs(step - request.step) < (request.steps === WINDOW ? NEAR : 1)) return;
    const [from, to] = [Math.max(0, step - NEAR), Math.min(window.total, step + NEAR)];
    if (held.first <= from && to <= held.last) return;
    const isJump = window.total > WINDOW && (held.last < from || to < held.first);
    this.ask({ step, page: this.state.page, steps: isJump ? FEW : WINDOW });
  }

  /** Turn to a page of the text, or with null to the one on which the next step acts. */
  turn(page) {
    this.pause();
    this.ask({ step: this.step, page, steps: WINDOW });
  }

  ask(request) {
    if (!this.host.onWindow) return;
    this.request = request;
    this.host.onWindow(request);
  }

  play() {
    if (this.step >= this.reach.last) this.go(0);
    const tick = () => {
      this.timer = setTimeout(tick, 1000 / this.transport.speed.value);
      if (this.frame?.idle) this.passIdleSteps();
      else if (this.frame) this.advance(1);
      if (this.step >= this.reach.last) this.pause();
    };
    this.timer = setTimeout(tick, 250);
    this.transport.play.textContent = "Pause";
    this.sentence.setAttribute("aria-live", "off");
    this.fetch();
  }

  /** Go on to the next step that changes the text, or as far as the window shows that none does. */
  passIdleSteps() {
    const ahead = this.window.frames.slice(this.step - this.window.first);
    const idle = [...ahead, {}].findIndex((frame) => !frame.idle);
    this.go(this.step + idle, { passed: this.passed + idle });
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
    return Boolean(this.host.onPick) && !this.options.predict && this.phase !== "result";
  }

  /** Take a click on a bar as an answer, a step, or a pick by hand. */
  choose(candidate, repeated) {
    if (this.phase === "vote") {
      Object.assign(this, { answer: candidate, phase: "choice" });
      this.moved();
    } else if (this.picking && candidate.mark === "next") this.go(this.step + 1);
    // The second click of a double-click lands on a bar that the user has not yet seen.
    else if (this.picking && !repeated) this.tell("onPick", candidate.tokens);
  }

  /** Bring the screen up to date. Nothing waits for the `motion`, which only adorns the result. */
  show(motion = false) {
    const { frame, phase, answer, stepsDone, painter, window } = this;
    const { wording } = window;
    this.couldPick = this.picking;
    this.hideTooltip();
    this.transport.show(stepsDone, window);
    this.root.classList.toggle("waiting", !frame);
    this.showModes();
    if (frame) {
      this.showFigures((window.frames[stepsDone - window.first] ?? frame).figures);
      const withAdvice = Boolean(this.host.onPick);
      this.sentence.replaceChildren(...painter.sentence(this.words(), { withAdvice }));
      let hint = "";
      if (phase === "vote") hint = "click your answer";
      else if (this.picking && frame.candidates.length) hint = wording.pick;
      this.bars.show(frame.candidates, painter, { phase, answer, hint, motion });
      setText(this.barsTitle, phase === "vote" ? "Candidates" : wording.candidates);
      setText(this.barsHint, hint);
      this.history.show(stepsDone, window, painter);
    }
    if (stepsDone > window.stretch.until) return;
    const acts = phase === "choice" && this.step < window.total && frame && !frame.idle;
    const isFollowed = this.request.page === null && this.request.step === this.step;
    const elsewhere = acts && this.host.onWindow && !isFollowed ? wording.step : "";
    const colour = frame?.candidates.find(({ mark }) => mark === "next")?.colour;
    this.card.show(stepsDone, phase, { motion, elsewhere, colour }); // last, as it measures
  }

  /** Return the sentence of the present phase. */
  words() {
    const { wording, changes } = this.window;
    if (this.phase === "vote") return [{ strong: wording.question }, " Click one, or step on."];
    if (this.phase === "survey") return wording.survey;
    if (this.phase === "result") return [...wording.result, ...changes[this.step + 1].sentence];
    if (this.answer) return [...verdict(this.answer, wording), ...this.frame.sentence];
    const steps = this.passed === 1 ? wording.step : wording.steps;
    const passed = `Passed over ${number(this.passed)} ${steps} that left the text as it was. `;
    return [...(this.passed ? [passed] : []), ...this.frame.sentence];
  }

  showFigures(figures) {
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

  showModes() {
    const { code, total } = this.window;
    for (const [name, button] of Object.entries(this.toggles)) {
      button.ariaPressed = this.options[name];
    }
    this.toggles.beats.hidden = !code.length;
    this.root.classList.toggle("with-code", this.showsCode);
    const running = (phase) => phase === this.phase && this.step < total;
    const line = ({ text, phase }) => h(running(phase) ? "div.running" : "div", {}, text);
    this.code.replaceChildren(...(this.showsCode ? code.map(line) : []));
  }
}
