// The candidates of one step, each as a row of tokens, a bar and a figure.

import { h, setText } from "./dom.js";

const sameTokens = (one, other) => one?.tokens.join() === other?.tokens.join();

/** Order candidates by their ids alone, so that the order does not give the answer away. */
function shuffled(candidates) {
  const place = ({ tokens }) => tokens.reduce((sum, id) => ((sum + id) * 7919) % 1009, 0);
  return candidates.toSorted((a, b) => place(a) - place(b));
}

/** Slide a bar from some rows away, or with null fade it in. Its button holds still for clicks. */
function slide(face, rows) {
  const from = rows === null ? { opacity: 0 } : { translate: `0 ${100 * rows}%` };
  return face.animate([{ ...from, offset: 0 }], { duration: 380, easing: "ease-in-out" });
}

/** The chart of a step's candidates. Each bar is a button. */
export class Bars {
  /**
   * `onChoose(candidate, repeated)` is called on a click; `repeated` is true for the second click
   * of a double-click. `onPoint(tokens)` is given the ids of the candidate under the pointer, or [].
   */
  constructor(onChoose, onPoint) {
    Object.assign(this, { onChoose, onPoint });
    this.rows = []; // kept from step to step, so that the browser has less to style and lay out
    this.none = h("p.hint", {}, "Nothing to choose from.");
    this.element = h("div.bars", {}, this.none);
  }

  addRow() {
    const row = { chips: h(".pair"), fill: h(".fill"), figure: h(""), mark: h("em") };
    const figure = h(".figure", {}, row.figure, " ", row.mark);
    row.face = h(".face", {}, row.chips, h(".track", {}, row.fill), figure);
    row.button = h("button.bar", { type: "button" }, row.face);
    const on = (event, listener) => row.button.addEventListener(event, listener);
    on("pointerdown", () => Object.assign(row, { pressed: row.candidate }));
    on("click", ({ detail: clicks }) => {
      // During play, another candidate can come under the pointer between press and release.
      const replaced = clicks && row.pressed && !sameTokens(row.pressed, row.candidate);
      row.pressed = null;
      if (!replaced) this.onChoose(row.candidate, clicks > 1);
    });
    // Not on "pointerenter": a step puts another candidate under a pointer that has not moved.
    for (const event of ["pointermove", "focus"]) on(event, () => this.pointAt(row));
    for (const event of ["pointerleave", "blur"]) on(event, () => this.onPoint([]));
    this.element.append(row.button);
    this.rows.push(row);
  }

  pointAt(row) {
    if (!this.voting) this.onPoint(row.candidate.tokens);
  }

  /** Draw the candidates. A vote hides their figures, and a survey hides which one is chosen. */
  show(candidates, painter, { phase, answer, hint, motion }) {
    const voting = phase === "vote";
    this.voting = voting;
    const { activeElement } = this.element.getRootNode();
    const focused = this.rows.find(({ button }) => button === activeElement);
    const before = this.rows.slice(0, candidates.length).map(({ candidate }) => candidate);
    for (const { button } of this.rows.splice(candidates.length)) button.remove();
    while (this.rows.length < candidates.length) this.addRow();
    this.none.hidden = candidates.length > 0;
    (voting ? shuffled(candidates) : candidates).forEach((candidate, n) => {
      const row = this.rows[n];
      const revealed = !voting && phase !== "survey";
      const mark = (revealed && candidate.mark) || "";
      if (!sameTokens(row.candidate, candidate) || row.painter !== painter) {
        row.chips.replaceChildren(...candidate.tokens.map((id) => painter.chip(id, 9)));
      }
      Object.assign(row, { candidate, painter });
      row.button.title = hint;
      if (row.button.dataset.mark !== mark) row.button.dataset.mark = mark;
      row.button.toggleAttribute("data-guess", sameTokens(answer, candidate));
      row.fill.className = `fill look-${candidate.colour}`;
      row.fill.style.width = `${voting ? 0 : 100 * candidate.length}%`;
      setText(row.figure, voting ? "?" : candidate.figure);
      setText(row.mark, mark);
      const from = before.findIndex((earlier) => sameTokens(earlier, candidate));
      row.sliding?.cancel();
      // In a vote, a bar that stays while others come and go would give something away.
      if (motion && !voting && from !== n)
        row.sliding = slide(row.face, from < 0 ? null : from - n);
    });
    if (focused) this.keepFocus(focused);
  }

  /** Keep the keyboard's focus in a sensible place after the rows have changed. */
  keepFocus(row) {
    const answered = this.element.querySelector("[data-guess]"); // an answer has sorted the bars
    if (answered) {
      answered.focus({ preventScroll: true });
      this.onPoint([]);
    } else if (row.button.isConnected) this.pointAt(row);
    else this.element.closest(".player").focus({ preventScroll: true });
  }
}
