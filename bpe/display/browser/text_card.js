// The player's card of tokens: the text at one step, scrolled to where that step acts.

import { h, number, setText } from "./dom.js";
import { explainSigns, TokenText, tokenPane } from "./text.js";

const NOTE_MS = 100;
const SHORT_TEXT = 300; // bytes; a tall window draws such a text larger
const MOST_ANIMATED = 16; // places of one merge

/** A scrolling text, with a note under it on what is out of view. */
export class TextCard {
  /** `title` is the row above the text. `onFollow` turns to the page on which the step acts. */
  constructor(title, onFollow) {
    this.pane = tokenPane("Tokens");
    this.signs = h("");
    this.more = h("strong.more");
    this.follow = h("button.follow", { type: "button", hidden: "", onclick: onFollow });
    this.ghosts = h("div.ghosts.text", { "aria-hidden": true });
    const footer = h("div.footer", {}, this.signs, this.more, this.follow);
    const screen = h("div.screen", {}, this.pane, this.ghosts);
    this.element = h("div.card.tokens", {}, title, screen, footer);
    this.places = []; // the elements at which the step acts
    this.pane.addEventListener("scroll", () => this.noteOverflowSoon(), { passive: true });
    new ResizeObserver(() => this.scrollToPlaces()).observe(this.pane);
  }

  /** Take a new text. On the same page, it stays scrolled as the old one was. */
  load({ stretch, page, pages }, painter) {
    this.scrolled = this.page === page ? this.pane.scrollTop : 0;
    Object.assign(this, { page, pages, text: new TokenText(stretch, painter), moment: null });
    this.text.element.classList.toggle("short", stretch.bytes.length <= SHORT_TEXT);
    this.text.place(this.pane);
    this.signs.replaceChildren(explainSigns(stretch, painter));
  }

  /**
   * Draw the text at a step. A choice outlines what will change, and a result lights what has.
   * `elsewhere` names the step, if it is sure to act on some page to which the player can turn.
   * `colour` is that of the candidate which it takes.
   */
  show(step, phase, { motion, elsewhere, colour }) {
    const { text } = this;
    const isNext = step === text.step + 1;
    const made = text.show(step);
    text.lightRun([]);
    this.places = [];
    if (phase === "choice") this.places = text.outlineNext();
    if (phase === "result") this.places = text.lightLatest();
    for (const outline of text.outlines) outline.classList.add(`look-${colour}`);
    const moment = `${step} ${phase}`;
    if (this.moment === null) this.pane.scrollTop = this.scrolled;
    if (this.moment !== moment) this.scrollToPlaces(); // else the reader may have scrolled away
    this.moment = moment;
    this.ghosts.replaceChildren(...(motion && isNext ? this.drawingTogether(made) : []));
    const isElsewhere = Boolean(elsewhere) && this.pages > 1 && !this.places.length;
    if (!isElsewhere && this.follow.matches(":focus")) this.pane.focus({ preventScroll: true });
    [this.follow.hidden, this.more.hidden] = [!isElsewhere, isElsewhere];
    setText(this.follow, `Go to the page of the next ${elsewhere}`);
  }

  /** Lay the old tokens over each new one in view. The style sheet joins them and fades them out. */
  drawingTogether(made) {
    const view = this.pane.getBoundingClientRect();
    const ghosts = [];
    for (const { element, replaces } of made) {
      if (ghosts.length === MOST_ANIMATED) break;
      if (replaces.length < 2 || element.closest(".skipped")) continue;
      const [box, nextLine] = element.getClientRects();
      if (!box || nextLine || box.top < view.top || box.bottom > view.bottom) continue;
      const { fontSize, direction } = getComputedStyle(element);
      const [x, y] = [box.x + box.width / 2 - view.x, box.y + box.height / 2 - view.y];
      const style = `left:${x}px;top:${y}px;font-size:${fontSize};direction:${direction}`;
      for (const old of replaces)
        for (const name of ["tabindex", "data-token"]) old.removeAttribute(name);
      const onanimationend = ({ target }) => target.matches(".ghost") && target.remove();
      ghosts.push(h(".ghost", { style, onanimationend }, replaces));
    }
    return ghosts;
  }

  /** Count the places that can be seen without scrolling. */
  placesInView() {
    const view = this.pane.getBoundingClientRect();
    return this.places.filter((place) => {
      if (place.closest(".skipped")) return false; // measuring it would make the browser draw it
      const box = place.getBoundingClientRect();
      return box.top >= view.top - 4 && box.top + Math.min(box.height, 30) <= view.bottom + 4;
    }).length;
  }

  /** Scroll to the first place at which the step acts, unless one of them is in view. */
  scrollToPlaces() {
    const [first] = this.places;
    if (first && !this.placesInView()) {
      first.closest(".block").classList.remove("skipped");
      const view = this.pane.getBoundingClientRect();
      this.pane.scrollTop += first.getBoundingClientRect().top - view.top - view.height / 3;
    }
    this.noteOverflowSoon();
  }

  /** Update the note once stepping or scrolling has paused, since measuring is slow. */
  noteOverflowSoon() {
    clearTimeout(this.noting);
    this.noting = setTimeout(() => this.noteOverflow(), NOTE_MS);
  }

  noteOverflow() {
    const { pane, places } = this;
    const unseen = places.length - this.placesInView();
    const below = pane.scrollHeight - pane.scrollTop - pane.clientHeight > 12;
    let note = "";
    if (unseen) note = `Scroll for ${number(unseen)} more ${unseen === 1 ? "place" : "places"}`;
    else if (below) note = "More text below ↓";
    else if (this.pages > 1) note = "More text on other pages";
    else if (pane.scrollTop > 12) note = "More text above ↑";
    setText(this.more, note);
  }
}
