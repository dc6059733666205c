// Drawing a stretch of text at any step. bpe/display/stretch.py describes the data: a row of cells,
// in which the tokens are what lies between the gaps that are still open.
//
// The text is cut once into blocks, at gaps that never close, so that the browser can skip those
// out of sight. A step then replaces only the tokens that changed.

import { h, number } from "./dom.js";
import { hex, MARKER, ownerOf } from "./painter.js";

const OPEN = -1;
const CLOSED = 0;
const BLOCK_CELLS = 300;
const ALWAYS_DRAWN = 1000; // cells; in a longer text, blocks out of sight are skipped
const LONG_CHUNK = 16;

/** A stretch of text as elements, which can be moved from step to step. */
export class TokenText {
  constructor(stretch, painter) {
    Object.assign(this, { stretch, painter, step: 0, tokens: [], outlines: [], marked: {} });
    Object.assign(this, { gaps: stretch.gaps, ids: stretch.ids }); // as recuts have left them
    this.chunkStarts = new Set(stretch.chunks);
    this.parts = []; // for each cell, the part of a chunk that holds it
    this.element = h("div.text");
    this.element.classList.toggle("words", Boolean(stretch.weights));
    this.element.classList.toggle("captions", painter.needsCaptions(stretch));
    this.build();
  }

  /** Make the empty blocks and chunks that the tokens go into. */
  build() {
    const { bytes, gaps, chunks, letters, weights } = this.stretch;
    let block = null;
    let size = 0;
    const hasRtl = Object.values(this.painter.legend.glyphs).some((one) => one.direction === "rtl");
    chunks.forEach((start, n) => {
      const end = chunks[n + 1] ?? bytes.length;
      // A box is not laid out again while it stays the same. It cannot wrap, or change direction.
      const isBox = !hasRtl && !weights && !bytes.slice(start, end - 1).includes(10);
      const kind = end - start > LONG_CHUNK ? ".chunk.long" : isBox ? ".chunk.box" : ".chunk";
      let part = null;
      for (let cell = start; cell < end; cell++, size++) {
        const mayCut = cell === start || (cell > start + LONG_CHUNK && letters[cell] && !weights);
        const full = mayCut && size > BLOCK_CELLS && bytes.length > 2 * ALWAYS_DRAWN;
        const lineEnded = bytes[cell - 1] === 10 && !weights;
        if (!block || (gaps[cell] === OPEN && (lineEnded || full))) {
          const continued = block && !lineEnded;
          block = this.element.appendChild(h("div.block", { dir: continued ? block.dir : null }));
          block.classList.toggle("skipped", cell > ALWAYS_DRAWN);
          [part, size] = [null, 0];
        }
        part ??= block.appendChild(h(kind));
        this.parts[cell] = part;
        if (letters[cell] === "") part.classList.add("multibyte");
        const flow = this.painter.readable && this.painter.glyph(letters[cell]).direction;
        if (flow && !block.dir && !weights) block.dir = flow;
      }
      if (weights) part.dataset.count = `× ${number(weights[n])}`;
    });
  }

  /** Take the same text as another window has it, which may describe the tokens of later steps. */
  extend(stretch, painter) {
    Object.assign(this, { stretch, painter });
  }

  /** Put the text in a scrolling pane, and let the browser draw only the blocks near its view. */
  place(pane) {
    pane.watcher?.disconnect();
    pane.replaceChildren(this.element);
    if (this.stretch.bytes.length <= ALWAYS_DRAWN) return;
    const note = (entries) => {
      for (const { target, isIntersecting } of entries)
        target.classList.toggle("skipped", !isIntersecting);
    };
    pane.watcher = new IntersectionObserver(note, { root: pane, rootMargin: "60px 0px" });
    for (const block of this.element.children) pane.watcher.observe(block);
  }

  /** Say whether a token starts at a cell, at the present step. */
  isOpen = (cell) => {
    const gap = this.gaps[cell];
    return gap === OPEN || gap === undefined || gap > this.step;
  };

  /** Put the tokens of the recuts up to this step in place of those that were there. */
  applyRecuts() {
    const { gaps, ids, recuts } = this.stretch;
    if (!recuts.length) return;
    [this.gaps, this.ids] = [[...gaps], [...ids]];
    for (const { step, start, end, id } of recuts) {
      if (step > this.step) break;
      this.gaps.fill(CLOSED, start, end);
      [this.gaps[start], this.ids[start]] = [OPEN, id];
    }
  }

  /** Give each token of this step to `take`. The last merge inside a token is the one that made it. */
  cut(cells, take) {
    const { gaps, ids } = this;
    const { made, growsLeft, growsRight, letters } = this.stretch;
    const beyond = (steps) => steps.findLast((step) => step <= this.step) ?? 0;
    for (let start = 0, end = 1; start < cells; start = end++) {
      let latest = start ? 0 : beyond(growsLeft);
      for (; !this.isOpen(end); end++) latest = Math.max(latest, gaps[end]);
      if (end === gaps.length) latest = Math.max(latest, beyond(growsRight));
      // A character's caption is as wide as the gaps within it, so those matter too.
      const shape = letters[end] === "" ? this.isOpen(end + 1) + 2 * this.isOpen(end + 2) : -1;
      take(start, end, latest ? made[latest] : ids[start], shape);
    }
  }

  /** Draw the tokens of a step. Return the new ones, each with the elements that it `replaces`. */
  show(step) {
    this.clearOutlines();
    const [before, tokens, fresh] = [this.tokens, [], []];
    Object.assign(this, { step, tokens });
    this.applyRecuts();
    let at = 0;
    const removeUntil = (cell) => {
      const first = at;
      for (; before[at]?.start < cell; at++) for (const node of before[at].nodes) node.remove();
      return before.slice(first, at).map(({ nodes }) => nodes[0]);
    };
    this.cut(this.stretch.gaps.length, (start, end, id, shape) => {
      const old = before[at];
      if (old?.start === start && old.end === end && old.id === id && old.shape === shape) {
        tokens.push(before[at++]);
      } else {
        const n = tokens.push({ start, end, id, shape, nodes: null }) - 1;
        fresh.push({ n, replaces: removeUntil(end) });
      }
    });
    removeUntil(Infinity);
    for (const { n } of fresh.toReversed()) this.insert(tokens[n], tokens[n + 1]);
    return fresh.map(({ n, replaces }) => ({ element: tokens[n].nodes[0], replaces }));
  }

  /** Draw a token and put it before the `next` one. */
  insert(token, next) {
    const { start, end, id } = token;
    const { bytes, letters, clipped, weights } = this.stretch;
    const element = this.painter.token(id, this.stretch, start, end, this.isOpen);
    element.tabIndex = -1;
    if (clipped.includes(start)) element.append("…");
    const withinCharacter = !letters[end] && ownerOf(letters, end) && this.painter.readable;
    if (!withinCharacter) element.classList.add("may-wrap");
    const goesOn = this.parts[start].parentNode === this.parts[end]?.parentNode;
    token.nodes = bytes[end - 1] === 10 && goesOn && !weights ? [element, h("br")] : [element];
    if (next && this.parts[end] === this.parts[start]) next.nodes[0].before(...token.nodes);
    else this.parts[start].append(...token.nodes);
  }

  /** Outline the tokens that the next step joins or cuts anew, and return the outlines. */
  outlineNext() {
    const next = this.step + 1;
    const recuts = this.stretch.recuts.filter(({ step }) => step === next);
    const recutAt = (cell) => recuts.some(({ start, end }) => start <= cell && cell < end);
    // Whether the gap before a cell lies inside an outline.
    const bridged = (cell) =>
      this.gaps[cell] === next ||
      (recutAt(cell - 1) && recutAt(cell) && !this.chunkStarts.has(cell));
    for (const { start, end, nodes } of this.tokens) {
      const continues = this.outlines.length && bridged(start);
      if (!continues && !bridged(end) && !recutAt(start)) continue;
      if (!continues) {
        this.outlines.push(h(".next-pair"));
        nodes[0].before(this.outlines.at(-1));
      }
      this.outlines.at(-1).append(...nodes);
    }
    return [...this.outlines];
  }

  clearOutlines() {
    for (const outline of this.outlines.splice(0)) outline.replaceWith(...outline.childNodes);
  }

  /** Light the tokens that pass a test, and no others. */
  light(test, name = "lit") {
    const lit = new Set(test ? this.tokens.filter(test) : []);
    for (const token of [...(this.marked[name] ?? []), ...lit]) {
      token.nodes[0].classList.toggle(name, lit.has(token));
    }
    this.marked[name] = lit;
    return lit.size > 0;
  }

  /** Light the tokens that the latest step made, and return their elements. */
  lightLatest() {
    const { gaps, step } = this;
    const recuts = this.stretch.recuts.filter((recut) => recut.step === step);
    const isNew = ({ start, end }) =>
      gaps.slice(start + 1, end).includes(step) || recuts.some((recut) => recut.start === start);
    this.light(isNew);
    return [...this.marked.lit].map(({ nodes }) => nodes[0]);
  }

  /** Light each place where these ids stand in a row within a chunk, and dim the rest. */
  lightRun(ids) {
    const found = new Set();
    for (let n = 0; ids.length && n + ids.length <= this.tokens.length; n++) {
      const run = this.tokens.slice(n, n + ids.length);
      const fits = ({ id, start }, k) => id === ids[k] && !(k && this.chunkStarts.has(start));
      if (run.every(fits)) for (const token of run) found.add(token);
    }
    const test = found.size ? (token) => found.has(token) : null;
    this.element.classList.toggle("dimmed", this.light(test));
  }

  /** Find which of the tokens an element draws, or -1. */
  indexOf(element) {
    return this.tokens.findIndex((token) => token.nodes[0] === element);
  }
}

/** Build a scrolling pane for tokens, which the Up and Down keys walk through. */
export function tokenPane(label) {
  const name = `${label}. Up and Down move from token to token.`;
  const pane = h("div.pane", { tabindex: 0, role: "group", "aria-label": name });
  pane.onkeydown = (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    const tokens = [...pane.querySelectorAll(".token")];
    tokens[tokens.indexOf(event.target) + by]?.focus();
    event.preventDefault();
  };
  return pane;
}

/** Explain the signs that this stretch of text uses, and no others. */
export function explainSigns({ bytes, letters, gaps, ids, chunks, weights }, painter) {
  const notes = [];
  if (painter.readable && bytes.includes(32)) notes.push("␣ is a space.");
  if (painter.readable) notes.push(...Object.values(painter.legend.signs));
  const isTile = (n) => !letters[n] && gaps[n] !== 0 && painter.entry(ids[n]).look !== "fallback";
  const inside = bytes.findIndex((byte, n) => byte !== MARKER && isTile(n));
  if (painter.readable && inside >= 0) {
    notes.push(`A tile like ${hex(bytes[inside])} is one byte of a character, in hex.`);
  }
  if (weights) notes.push(`× ${weights[0]} is how often the word occurs.`);
  else if (chunks.length > 1) {
    notes.push("An underline marks a chunk (pre-token): no token crosses its ends.");
  }
  return h(".hint", {}, notes.join(" "));
}
