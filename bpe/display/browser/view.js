// Drawing the pictures that do not step. bpe/display/views.py describes each kind's data.

import { copyButton, fold, h, pager } from "./dom.js";
import { modeMenu, Painter } from "./painter.js";
import { explainSigns, TokenText, tokenPane } from "./text.js";
import { addTooltip } from "./tooltip.js";

const FIRST_SIGHT = 900; // cells that are drawn before the rest
const REST_MS = 200;

/** Draw the tokens between two cells of a finished stretch. */
function tokensBetween(stretch, painter, from, to) {
  const open = (cell) => stretch.gaps[cell] !== 0;
  const tokens = [];
  for (let start = from, end = from + 1; start < to; start = end++) {
    while (!open(end)) end++;
    tokens.push(painter.token(stretch.ids[start], stretch, start, end, open));
  }
  return tokens;
}

/** Cut a long stretch after the token that reaches FIRST_SIGHT. A short one is returned as it is. */
function firstSight(stretch) {
  const { bytes, letters, gaps, ids, chunks } = stretch;
  const end = gaps.findIndex((gap, cell) => cell >= FIRST_SIGHT && gap && letters[cell]);
  if (end < 0) return stretch;
  const cells = Object.entries({ bytes, letters, gaps, ids });
  const kept = Object.fromEntries(cells.map(([name, row]) => [name, row.slice(0, end)]));
  return { ...stretch, ...kept, chunks: chunks.filter((start) => start < end) };
}

/** Draw a token above its two parents, and those above theirs. */
function tree(picture, mode) {
  const painter = new Painter(picture.legend, mode);
  const branch = ({ id, parents, goesOn }) =>
    h(
      "div.branch",
      {},
      h("div.node", {}, painter.chip(id), h("small", {}, id), goesOn && "⋮"),
      parents.length ? h("div.parents", {}, parents.map(branch)) : null,
    );
  return h(
    "div.wide.tree",
    { tabindex: 0, role: "group", "aria-label": "Merge tree" },
    branch(picture.tree),
  );
}

/** Draw the stages from characters to ids as rows, over a column for each byte. */
function stages({ rows, stretch, legend, selected }, mode) {
  const painter = new Painter(legend, mode);
  const draw = {
    word: ({ content }) => painter.word(content),
    text: ({ content }) => h("", {}, content),
    token: ({ start, end, content }) => painter.token(content, stretch, start, end),
  };
  const grid = h("div.stages", { style: `--columns:${stretch.bytes.length}` });
  rows.forEach(({ title, kind, cells }, n) => {
    grid.append(h("div.stage", { style: `grid-area:${n + 1}/1` }, title));
    for (const cell of cells) {
      const style = `grid-area:${n + 1}/${cell.start + 2}/auto/${cell.end + 2}`;
      const element = h(`div.cell.of-${kind}`, { style }, draw[kind](cell));
      const chosen = kind === "token" && cell.start >= selected.start && cell.end <= selected.end;
      element.classList.toggle("chosen", chosen);
      grid.append(element);
    }
  });
  return h("div.wide", { tabindex: 0, role: "group", "aria-label": "Stages" }, grid);
}

/** Draw a text at each stage of the pipeline, a row for each. */
function pipeline({ rows, note, legend }, mode) {
  const painter = new Painter(legend, mode);
  const typed = [...(rows[0].parts[0]?.text ?? "")];
  const dir = typed.map((letter) => painter.glyph(letter).direction).find(Boolean);
  const part = ({ text, look }) => {
    const tag = { added: "ins", removed: "del" }[look] ?? "";
    return h(`${tag}.part-${look}`, {}, painter.word(text));
  };
  const content = ({ parts, stretch }) => {
    if (parts) return h("div.result", { dir }, parts.map(part));
    const text = new TokenText(stretch, painter);
    text.show(0);
    return h("div.result", {}, text.element);
  };
  const row = (stage) =>
    h(
      "li",
      {},
      h("div.does", {}, h("strong", {}, stage.title), " ", stage.summary),
      content(stage),
    );
  return h(
    "div",
    {},
    h("ol.pipeline", { "aria-label": "Pipeline" }, rows.map(row)),
    note && h("p.hint.signs", {}, note),
  );
}

/** Scroll a grid of stages sideways until its first selected token is in view. */
function scrollToSelected(grid) {
  const cell = grid?.querySelector(".chosen");
  if (!cell) return;
  const [box, view] = [cell, grid.parentNode].map((element) => element.getBoundingClientRect());
  const titles = grid.querySelector(".stage").getBoundingClientRect();
  grid.style.setProperty("--titles", `${titles.width}px`);
  if (box.right > view.right) grid.parentNode.scrollLeft = box.left - titles.right - 40;
}

/** Keep the rows' names beside each of the lines into which a line of columns wraps. */
function repeatNames(entries) {
  const wraps = entries.map(({ target: names }) =>
    Math.round(names.offsetHeight / pitchOf(names.firstChild)),
  );
  entries.forEach(({ target: names }, n) => {
    const copies = Array.from({ length: wraps[n] - 1 }, () => names.firstChild.cloneNode(true));
    for (const copy of copies) copy.ariaHidden = true;
    names.replaceChildren(names.firstChild, ...copies);
  });
}

/** Measure how far one wrapped line of columns is from the next. */
const pitchOf = (column) =>
  column.offsetHeight + Number.parseFloat(getComputedStyle(column.parentNode).rowGap);

/** Explain the signs in some rows. One that only some of them use is given with their names. */
function signsOf(rows) {
  const used = rows.flatMap(({ name, legend }) =>
    Object.values(legend.signs).map((sign) => ({ name, sign })),
  );
  return [...Map.groupBy(used, ({ sign }) => sign)].map(([sign, users]) =>
    users.length < rows.length ? `${users.map(({ name }) => name).join(", ")}: ${sign}` : sign,
  );
}

/** Lay out columns in the direction of their first letter, keeping reversed runs together. */
function inReadingOrder(columns, names) {
  const flowOf = (column) => {
    const token = column.querySelector(".ltr, .rtl");
    if (token) return token.matches(".rtl") ? "rtl" : "ltr";
    const digits = !column.querySelector(".byte") && /\p{N}/u.test(column.textContent);
    return digits ? "ltr" : "";
  };
  const first = columns.map((column) => column.querySelector(".ltr, .rtl")).find(Boolean);
  const line = h("div.line", { dir: first?.matches(".rtl") ? "rtl" : "ltr" }, names);
  let run = line;
  for (const column of columns) {
    const flow = flowOf(column) || run.dir;
    if (flow !== run.dir)
      run = flow === line.dir ? line : line.appendChild(h("div.run", { dir: flow }));
    run.append(column);
  }
  return line;
}

/** Draw one text under several tokenizers, a row for each. */
function aligned({ rows, original, differs, breaks, cut }, mode) {
  const painters = rows.map(({ legend }) => new Painter(legend, mode));
  const names = () =>
    h(
      "div.column",
      {},
      original && h("div.original", {}, "Your text"),
      rows.map(({ name }) => h("div", { title: name }, h("", {}, name))),
    );
  const lines = [[]];
  differs.forEach((different, n) => {
    const cells = rows.map(({ stretch, columns }, row) =>
      h("div", {}, tokensBetween(stretch, painters[row], columns[n], columns[n + 1])),
    );
    if (original) cells.unshift(h("div.original", {}, painters[0].word(original[n])));
    lines.at(-1).push(h(different ? "div.column.differs" : "div.column", {}, cells));
    if (breaks[n] && n + 1 < differs.length) lines.push([]);
  });
  const longest = Math.max(original ? 9 : 0, ...rows.map(({ name }) => name.length));
  const pane = tokenPane("Aligned tokens");
  pane.append(
    h(
      "div.aligned.text.captions",
      { style: `--longest-name:${longest}` },
      lines.map((columns) => inReadingOrder(columns, h("div.row-names", {}, names()))),
    ),
  );
  pane.classList.toggle(
    "plain",
    !rows.some(({ stretch }, n) => painters[n].needsCaptions(stretch)),
  );
  for (const token of pane.querySelectorAll(".token")) token.tabIndex = -1;
  const watcher = new ResizeObserver(repeatNames);
  for (const names of pane.querySelectorAll(".row-names")) watcher.observe(names);
  const notes = painters[0].readable ? signsOf(rows) : [];
  if (cut) notes.push("Only the start of the text is drawn.");
  return h("div.card", {}, pane, notes.length > 0 && h("p.hint.signs", {}, notes.join(" ")));
}

/** Shows one picture. mount.js describes the host. */
export class View {
  constructor(parent, host) {
    Object.assign(this, { host, settings: { mode: "symbols", title: "", ids: null } });
    this.body = h("div");
    this.root = parent.appendChild(h("div.lab.view", {}, this.body));
    this.hideTooltip = addTooltip(this.root);
  }

  close() {
    this.root.remove();
  }

  get state() {
    return { mode: this.settings.mode };
  }

  /** Take a picture and the host's settings, and draw it again only if it has changed. */
  draw(data, given) {
    const { mode, title } = Object.assign(this.settings, given);
    if (data !== this.data || mode !== this.mode || title !== this.title) {
      Object.assign(this, { data, mode, title, texts: [], unfinished: [] });
      this.outlined = data.outlined ?? [];
      this.root.classList.toggle("conversation", "outlined" in data);
      const draw = { tree, stages, pipeline, aligned }[data.kind];
      this.hideTooltip();
      this.body.replaceChildren(draw ? draw(data, mode) : this.tokens(data, this.settings));
      clearTimeout(this.finishing);
      this.finishing = setTimeout(() => this.finish(), REST_MS);
      // A wide tree opens on its root.
      const wide = this.body.querySelector(".tree");
      if (wide) wide.scrollLeft = (wide.scrollWidth - wide.clientWidth) / 2;
      scrollToSelected(this.body.querySelector(".stages"));
    }
    this.markSelected();
  }

  /** Draw the tokens that were left out of the first sight. */
  finish() {
    for (const drawWhole of this.unfinished.splice(0)) drawWhole();
    this.markSelected();
  }

  markSelected() {
    const { selected } = this.settings;
    const within = (_, n) =>
      selected && n + this.first >= selected.first && n + this.first <= selected.last;
    for (const text of this.texts) {
      text.light(within, "selected");
      text.light((_, n) => this.outlined[n], "outlined");
    }
  }

  /** Draw a page of tokens, with their ids beside them if `ids` is given. */
  tokens({ stretch, legend, page, pages, first, apart, foldMenu }, { title, ids }) {
    this.first = first;
    const opening = firstSight(stretch);
    const card = (name, mode, tools) => {
      const [pane, number] = [tokenPane(name || "Tokens"), this.texts.length];
      const draw = (part) => {
        const text = new TokenText(part, new Painter(legend, mode));
        text.show(0);
        text.element.classList.toggle("apart", Boolean(apart));
        text.place(pane);
        this.texts[number] = text;
      };
      draw(opening);
      if (opening !== stretch) this.unfinished.push(() => draw(stretch));
      this.link(pane, number);
      return name
        ? h("div.card", {}, h("div.title", {}, name, h(".tools", {}, tools)), pane)
        : pane;
    };
    const menu = modeMenu(this.mode, (mode) => {
      this.draw(this.data, { mode });
      this.root.querySelector("select").focus();
      this.host.onSettle?.(this.state);
    });
    const folded = foldMenu && this.mode === "symbols" && fold("Display", menu).element;
    const turner = this.host.onPage && pager(page, pages, this.host.onPage);
    const tokens = card(title, this.mode, [folded || menu, turner]);
    if (ids === null) return tokens;
    tokens.append(h("div.footer", {}, explainSigns(stretch, this.texts[0].painter)));
    return h(
      "div.beside",
      {},
      tokens,
      card(
        "Ids",
        "ids",
        copyButton("Copy ids", () => this.settings.ids),
      ),
    );
  }

  /** Light a token in both panes on hover, and select it on a click or Enter. */
  link(pane, number) {
    const indexAt = (event) => this.texts[number].indexOf(event.target.closest(".token"));
    const light = (index) => {
      for (const other of this.texts.length > 1 ? this.texts : [])
        other.light((_, n) => n === index);
    };
    for (const name of ["pointerover", "focusin"]) {
      pane.addEventListener(name, (event) => light(indexAt(event)));
    }
    pane.addEventListener("pointerleave", () => light(-1));
    if (!this.host.onSelect) return;
    const select = (event) => {
      const index = indexAt(event);
      if (index < 0) return;
      const place = index + this.first;
      const from = (event.shiftKey ? this.settings.selected?.first : null) ?? place;
      const { id } = this.texts[number].tokens[index];
      this.host.onSelect({ first: Math.min(from, place), last: Math.max(from, place), id });
    };
    pane.classList.add("selectable");
    pane.addEventListener("click", select);
    pane.addEventListener("keydown", (event) => event.key === "Enter" && select(event));
  }
}
