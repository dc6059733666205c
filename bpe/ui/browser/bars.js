// The leading pairs of one step: counts in training, ranks in encoding.

import { h, number } from "./dom.js";

/** `veil` is "" to show all, "winner" to show only the counts, or "counts" to show only pairs. */
export function drawBars(frame, painter, { training, veil, guess, choose, light }) {
  const figures = frame.pairs.map(([, , figure]) => figure);
  const [top, lowest] = [Math.max(...figures, 1), Math.min(...figures)];
  // The winner's bar is the longest: the highest count, or the lowest rank.
  const length = (figure) => (training ? figure / top : (lowest + 1) / (figure + 1));
  const tie = training && frame.next && figures.filter((figure) => figure === top).length > 1;
  // While the class votes, the order must not give the answer away.
  const mixed = ([left, right]) => (left * 7919 + right * 104729) % 1009;
  const pairs =
    veil === "counts" ? frame.pairs.toSorted((a, b) => mixed(a) - mixed(b)) : frame.pairs;
  return pairs.map((pair) => {
    const [left, right, figure] = pair;
    const is = (other) => other?.[0] === left && other[1] === right;
    const mark = veil ? "" : is(frame.next) ? "next" : tie && figure === top ? "tied" : "";
    const bar = h(
      "button.bar",
      {
        type: "button",
        title: veil === "counts" ? "Answer with this pair" : choose && "Merge this pair",
        "data-mark": mark,
        "data-guess": is(guess) ? "" : null,
        onclick: () => choose?.(pair),
      },
      h(".pair", {}, painter.chip(left, 9), painter.chip(right, 9)),
      h(
        ".track",
        {},
        h(".fill", { style: `width:${veil === "counts" ? 0 : 100 * length(figure)}%` }),
      ),
      h(".figure", {}, veil === "counts" ? "?" : number(figure), " ", h("em", {}, mark)),
    );
    if (veil !== "counts") {
      // Not on entering: a step puts another pair under a pointer that has not moved.
      for (const event of ["pointermove", "focus"]) bar.addEventListener(event, () => light(pair));
      for (const event of ["pointerleave", "blur"]) bar.addEventListener(event, () => light([]));
    }
    return bar;
  });
}
