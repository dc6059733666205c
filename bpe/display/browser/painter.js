// Drawing one token. Names, stand-ins and colours come from the legend that Python sends.

import { h } from "./dom.js";

export const MARKER = 256; // stands for the end-of-word marker, in place of a byte
const MODES = {
  symbols: "as text",
  escapes: "with escapes",
  gpt2: "in GPT-2 style",
  hex: "as hex bytes",
  ids: "as ids",
};

const encoder = new TextEncoder();
const DROPPED = { text: "", size: 0, look: "dropped", note: "Dropped: it gets no token." };

/** Write a byte as two hex digits. */
export const hex = (byte) => byte.toString(16).toUpperCase().padStart(2, "0");

/** Count the bytes that a character takes in UTF-8. */
export const byteLength = (letter) => {
  const code = letter.codePointAt(0);
  return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
};

/** Build the menu of ways to show tokens. */
export function modeMenu(mode, onChoose) {
  const options = Object.entries(MODES).map(([value, name]) => h("option", { value }, name));
  const menu = h("select", { "aria-label": "Show tokens as" }, options);
  menu.value = mode;
  menu.onchange = () => onChoose(menu.value);
  return menu;
}

/** Spell a text in cells, one for each byte. U+DC80 to U+DCFF stand for bytes of no character. */
function cellsOf(text, endsWord = false) {
  const cells = { bytes: [], letters: [] };
  for (const letter of text) {
    const stray = letter >= "\udc80" && letter <= "\udcff";
    const bytes = stray ? [letter.charCodeAt(0) - 0xdc00] : [...encoder.encode(letter)];
    cells.bytes.push(...bytes);
    cells.letters.push(...bytes.map((_, n) => (n || stray ? "" : letter)));
  }
  if (endsWord) cells.bytes.push(MARKER);
  return cells;
}

/** Draws tokens in one display mode, from one legend. */
export class Painter {
  constructor(legend, mode) {
    this.legend = legend;
    this.mode = mode;
    this.readable = mode === "symbols" || mode === "escapes";
  }

  /** Look up a token in the legend. */
  entry(id) {
    return this.legend.tokens[id] ?? DROPPED;
  }

  /** Look up a character in the legend. */
  glyph(letter) {
    return this.legend.glyphs[letter] ?? {};
  }

  /** Say whether a stretch has a character in several tokens, and so needs room for captions. */
  needsCaptions({ bytes, letters, gaps, ids }) {
    const isByteToken = (cell) => gaps[cell] !== 0 && this.entry(ids[cell]).look === "fallback";
    const cuts = (byte, cell) => byte !== MARKER && !letters[cell] && gaps[cell] !== 0;
    return this.readable && bytes.some((byte, cell) => cuts(byte, cell) || isByteToken(cell));
  }

  /** Draw a token outside any text: in a sentence, a bar or a tree. */
  chip(id, longest = 24) {
    const { text, endsWord, clipped } = this.entry(id);
    const letters = [...text];
    const cut = clipped || letters.length > longest;
    const cells = cellsOf(letters.slice(0, longest).join(""), endsWord && !cut);
    const element = this.token(id, cells, 0, cells.bytes.length);
    if (cut && this.mode !== "ids") element.append("…");
    element.classList.add("chip");
    return element;
  }

  /** Draw a word in a sentence. */
  word(text) {
    const cells = cellsOf(text);
    const element = h("bdi.word");
    const plain = this.readable ? this : new Painter(this.legend, "symbols");
    plain.spell(element, cells, 0, cells.bytes.length);
    return element;
  }

  /** Turn a sentence of bpe/display/sentences.py into nodes, with tokens cut at `longest`. */
  sentence(parts, { longest, withAdvice }) {
    return parts.map((part) => {
      if (typeof part === "string") return part;
      if ("token" in part) return this.chip(part.token, longest);
      if ("word" in part) return this.word(part.word);
      if ("advice" in part) return withAdvice ? part.advice : "";
      return h("strong", {}, part.strong);
    });
  }

  /** Draw the token that covers some cells. In a text, `isOpen(cell)` says if a token starts there. */
  token(id, cells, start, end, isOpen = null) {
    const element = document.createElement("span");
    const { look, continuesWord, isNew } = this.entry(id);
    element.className = `token look-${look}${isNew ? " new" : ""}`;
    if (id >= 0) element.dataset.token = id;
    element.drawn = { painter: this, id, cells, start, end };
    if (continuesWord && this.mode !== "ids") {
      element.append(h(".stand-in", {}, this.legend.prefix));
    }
    if (look === "fallback" && this.readable) {
      element.append(this.byte(cells.bytes[start], cells.letters[start], start, isOpen, true));
    } else if (this.readable || id < 0) this.spell(element, cells, start, end, isOpen);
    else {
      const bytes = cells.bytes.slice(start, end);
      const write = this.mode === "hex" ? hex : (byte) => this.legend.gpt2[byte];
      const parts = bytes.map((byte) => (byte === MARKER ? this.legend.marker : write(byte)));
      element.append(this.mode === "ids" ? id : parts.join(this.mode === "hex" ? " " : ""));
    }
    if (end - start > 16 && this.mode !== "ids") element.classList.add("long");
    return element;
  }

  /** Write some cells into an element as characters, stand-ins and hex bytes. */
  spell(element, { bytes, letters }, start, end, isOpen = null) {
    let run = "";
    let direction = "";
    const add = (...nodes) => {
      if (run) element.append(run[0] === "◌" ? h(".seated", {}, run) : run);
      element.append(...nodes);
      run = "";
    };
    for (let cell = start; cell < end; ) {
      const letter = letters[cell];
      if (bytes[cell] === MARKER) add(h(".stand-in.marker", {}, this.legend.marker ?? "∅"));
      else if (!letter || cell + byteLength(letter) > end) {
        direction ||= this.glyph(ownerOf(letters, cell)).direction ?? "";
        add(this.byte(bytes[cell], letter, cell, isOpen));
      } else {
        const glyph = this.glyph(letter);
        const standIn = this.standIn(letter);
        if (standIn) add(standIn);
        else if (glyph.lookAlike) add(h(".look-alike", {}, letter));
        else run += glyph.combining && !run ? `◌${letter}` : letter;
        if (letter === "\n" && isOpen && cell + 1 < end) add(h("br"));
        direction ||= glyph.direction ?? "";
        cell += byteLength(letter) - 1;
      }
      cell += 1;
    }
    add();
    if (direction) element.classList.add(direction);
  }

  /** Draw the sign for a character that would not show, or return null if it needs none. */
  standIn(letter) {
    const glyph = this.glyph(letter);
    const shown = this.mode === "escapes" ? glyph.escape : glyph.standIn;
    if (!shown) return null;
    // Unicode's pictures of control characters are tiny letters, so they are drawn larger.
    if (shown >= "␀" && shown <= "␡") return h(".stand-in.picture", {}, shown);
    const named = shown.length > 1 && this.mode !== "escapes";
    return h(named ? ".stand-in.named" : ".stand-in", {}, shown);
  }

  /**
   * Draw one byte of a character. The first has the whole character as a caption above it.
   * A fallback byte is written as its token is named, as in <0xC3>.
   */
  byte(value, letter, cell, isOpen, fallback = false) {
    const written = fallback ? `<0x${hex(value)}>` : hex(value);
    const element = h(".byte", {}, written);
    if (letter && isOpen) {
      const size = byteLength(letter);
      const gaps = [1, 2, 3].filter((n) => n < size && isOpen(cell + n)).length;
      const shown = this.standIn(letter) ?? (this.glyph(letter).combining ? `◌${letter}` : letter);
      const style = `--digits:${written.length};--bytes:${size};--gaps:${gaps}`;
      element.prepend(h(".caption", { style }, shown));
    }
    return element;
  }
}

/** Find the character that a cell is part of, or "" if it is part of none. */
export function ownerOf(letters, cell) {
  for (let back = 0; back < 4 && back <= cell; back++) {
    const letter = letters[cell - back];
    if (letter) return byteLength(letter) > back ? letter : "";
  }
  return "";
}
