// The tooltip of a token: its id, its bytes, its characters, and the merge that made it.

import { h, number } from "./dom.js";
import { byteLength, hex, MARKER, ownerOf, Painter } from "./painter.js";

const MOST_BYTES = 24;
const MOST_NAMES = 6;

/** Build the lines of a tooltip, from what `Painter.token` noted on the token's element. */
function describe({ painter, id, cells, start, end }) {
  const plain = new Painter(painter.legend, "symbols");
  const { size, look, left, right, merge, endsWord, note } = plain.entry(id);
  const bytes = cells.bytes.slice(start, end).filter((byte) => byte !== MARKER);
  const names = new Set();
  for (let cell = start; cell < end && names.size <= MOST_NAMES; cell++) {
    const letter = ownerOf(cells.letters, cell);
    const name = painter.glyph(letter).name;
    const length = letter ? byteLength(letter) : 1;
    const whole = cells.letters[cell] && cell + length <= end;
    if (cells.bytes[cell] !== MARKER) names.add(whole ? name : `part of ${name ?? "a character"}`);
    if (whole) cell += length - 1;
  }
  const lines = [...names].map((name, n) => (n < MOST_NAMES ? name : "…"));
  const count = id < 0 || look === "unknown" ? bytes.length : size;
  return [
    h("strong", {}, id < 0 ? "No token" : `Token with id ${id}`),
    h(
      "div",
      {},
      `${number(count)} byte${count === 1 ? "" : "s"}, in hex: `,
      bytes.slice(0, MOST_BYTES).map(hex).join(" "),
      count > Math.min(bytes.length, MOST_BYTES) && " …",
    ),
    ...lines.map((line) => h("div.names", {}, line)),
    endsWord ? h("div.names", {}, "the end-of-word marker") : "",
    merge
      ? h(
          "div",
          {},
          `${look === "base" ? "The base tokenizer's merge" : "Merge"} ${number(merge)} made it from `,
          plain.chip(left),
          " + ",
          plain.chip(right),
        )
      : h("div", {}, note),
  ];
}

/** Give every token in `root` a tooltip on hover, focus or tap. Returns a function to hide it. */
export function addTooltip(root) {
  const tip = h("div.tooltip", { role: "tooltip", id: "token-tip", hidden: "" });
  const hide = () => {
    tip.hidden = true;
  };
  let tapped = false; // then a mouse that rests elsewhere must not take the tip away
  const show = ({ target, pointerType }) => {
    tapped = pointerType === "touch";
    const token = target.closest?.(".token");
    if (!token?.drawn) return hide();
    token.setAttribute("aria-describedby", tip.id);
    tip.replaceChildren(...describe(token.drawn));
    tip.hidden = false;
    const box = token.getBoundingClientRect();
    const fits = box.bottom + tip.offsetHeight + 8 < innerHeight;
    tip.style.left = `${Math.max(4, Math.min(box.left, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${fits ? box.bottom + 6 : Math.max(4, box.top - tip.offsetHeight - 6)}px`;
  };
  for (const event of ["pointermove", "focusin", "click"]) root.addEventListener(event, show);
  root.addEventListener("mouseleave", () => tapped || hide());
  root.addEventListener("focusout", hide);
  root.addEventListener("keydown", (event) => event.key === "Escape" && hide());
  root.addEventListener("wheel", hide, { passive: true });
  root.append(tip);
  return hide;
}
