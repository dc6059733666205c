// What stands above and below the player's text: its buttons, its slider with a curve drawn behind
// it, and the list of the latest steps.

import { h, setText } from "./dom.js";

const SPEEDS = [0.5, 1, 2, 5, 20]; // steps a second
const ICONS = {
  first: "M4 3h2v10H4zM13 3v10L6.500 8z",
  back: "M11.500 3v10L4 8z",
  forward: "M4.500 3v10L12 8z",
  last: "M10 3h2v10h-2zM3 3v10l6.500-5z",
};

/** The controls that move through the steps. */
export class Transport {
  /** `onAction` is given the name of a button that is pressed, and `onSlide` a step. */
  constructor(onAction, onSlide) {
    const button = (name) =>
      h(
        `button.icon.to-${name}`,
        { type: "button", onclick: () => onAction(name) },
        h("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, h("path", { d: ICONS[name] })),
      );
    this.buttons = Object.fromEntries(Object.keys(ICONS).map((name) => [name, button(name)]));
    this.play = h("button.play", { type: "button", onclick: () => onAction("play") }, "Play");
    const speeds = SPEEDS.map((value) => h("option", { value }, `Speed ${value}×`));
    this.speed = h("select", { "aria-label": "Speed, in steps a second" }, speeds);
    this.speed.value = 1;
    this.slider = h("input", { type: "range", min: 0 });
    this.slider.oninput = () => onSlide(Number(this.slider.value));
    [this.area, this.curve] = [h("path.area"), h("path")];
    this.curveLabel = h("small.curve-label");
    const { first, back, forward, last } = this.buttons;
    const plot = { viewBox: "0 0 100 30", preserveAspectRatio: "none", "aria-hidden": true };
    this.elements = [
      h("div.buttons", {}, first, back, this.play, forward, last),
      h("div.scrubber", {}, h("svg", plot, this.area, this.curve), this.curveLabel, this.slider),
    ];
  }

  /** Take the curve, the length and the names of a new window. */
  load({ curve, total, wording }) {
    const heights = curve.map(({ height }) => height);
    const [low, high] = [Math.min(...heights), Math.max(...heights)];
    const x = (step) => (100 * step) / (total || 1);
    const y = (height) => 27 - (25 * (height - low)) / (high - low || 1);
    const points = curve.map(({ step, height }) => `${x(step)} ${y(height)}`);
    this.curve.setAttribute("d", `M${points.join("L")}`);
    this.area.setAttribute("d", `M0 30L${points.join("L")}L100 30z`);
    setText(this.curveLabel, `Curve: ${wording.curve}`);
    this.slider.max = total;
    const step = wording.step;
    this.slider.ariaLabel = `${step[0].toUpperCase()}${step.slice(1)} step`;
    const labels = {
      first: "First step",
      back: `Previous ${step}`,
      forward: `Next ${step}`,
      last: "Last step",
    };
    for (const [name, label] of Object.entries(labels)) {
      Object.assign(this.buttons[name], { ariaLabel: label, title: label });
    }
  }

  /** Move the slider to a step. */
  show(step, { total, wording }) {
    this.slider.value = step;
    this.slider.style.setProperty("--done", `${(100 * step) / (total || 1)}%`);
    this.slider.setAttribute("aria-valuenow", step);
    this.slider.setAttribute("aria-valuetext", `${step} of ${total} ${wording.steps}`);
  }
}

/** A row of steps that stays scrolled to the newest, at its right end. */
export class History {
  constructor() {
    this.row = h("div");
    this.element = h("div.history", { tabindex: 0, role: "group" }, this.row);
    this.items = new Map(); // kept from step to step, so that the browser need not lay them out
  }

  /** Drop the drawn items, because the replay or the display mode has changed. */
  clear() {
    this.items.clear();
  }

  /** List the steps up to `step`. */
  show(step, { changes, historyLength, total }, painter) {
    const first = Math.max(1, step - historyLength + 1);
    const wanted = first > 1 ? [h(".hint", {}, "… ")] : [];
    for (let n = first; n <= step; n++) {
      if (!this.items.has(n)) {
        const parts = painter.sentence(changes[n].sentence, { longest: 14 });
        this.items.set(n, h(".merge", {}, h("small", {}, `${changes[n].label}: `), parts));
      }
      wanted.push(this.items.get(n));
    }
    if (!step) wanted.push(h(".hint", {}, total ? "None yet. Press Play, or the → key." : "None."));

    const { children } = this.row;
    for (const item of [...children]) if (!wanted.includes(item)) item.remove();
    wanted.forEach((item, n) => {
      if (children[n] !== item) this.row.insertBefore(item, children[n] ?? null);
    });
  }
}
