// Drawing an exhibit's parts, as bpe/site/worker.py writes them.
//
// Each kind of part has a function that is given the page, and returns the part's element with a
// function that brings it up to date. Elements outlive answers, so inputs keep the focus.

import { h } from "../../display/browser/dom.js";
import { mount } from "../../display/browser/mount.js";
import { TextBox } from "../../ui/browser/textbox.js";

let plotly = null;

/** Make a kind of part that is simply built again for each answer. */
const rebuilt = (build) => () => {
  const element = h("div.output");
  let shown = "";
  const update = (part) => {
    if (shown !== JSON.stringify(part)) element.replaceChildren(build(part) || "");
    shown = JSON.stringify(part);
  };
  return { element, update };
};

function message({ text, tone, title }) {
  const role = { error: "alert", success: "status", warning: "status" }[tone];
  const heading = title ? [h("strong", {}, title), "\n"] : [];
  return (text || title) && h(`p.message.${tone}`, { role }, heading, text);
}

function tableCell({ kind, text, address }) {
  if (address) return h("td", {}, h("a", { href: address }, text));
  return h("td", {}, h("bdi", {}, text), kind === "Link" && h("small", {}, "needs the full app"));
}

function table({ title, columns, rows, headed }) {
  const names = columns.map((name) => h("th", {}, name));
  const head = h("thead", {}, names.length > 0 && h("tr", {}, names));
  const body = rows.map((row) => h("tr", {}, row.map(tableCell)));
  const frame = { role: "group", tabindex: 0, "aria-label": title };
  const framed = h("div.small-table", frame, h("table", {}, head, h("tbody", {}, body)));
  return h("div", {}, headed && h("h2", {}, title), framed);
}

/** Draw a recorded chart, once Plotly has been fetched. */
function chart(page) {
  const element = h("div.output", { role: "img" });
  const update = async ({ figure: { data, layout }, alt }) => {
    element.ariaLabel = alt;
    Object.assign(element.style, { display: "block", height: `${layout.height}px` });
    plotly ??= new Promise((onload) =>
      document.head.append(h("script", { src: page.site.plotly, onload })),
    );
    await plotly;
    const { color, backgroundColor, fontFamily } = getComputedStyle(document.body);
    const axis = { gridcolor: "#8884", zerolinecolor: "#8884", automargin: true };
    Object.assign(layout.template.layout, {
      xaxis: axis,
      yaxis: axis,
      font: { color, family: fontFamily },
      paper_bgcolor: backgroundColor,
      plot_bgcolor: backgroundColor,
    });
    window.Plotly.react(element, data, layout, { responsive: true, displayModeBar: false });
  };
  return { element, update };
}

function box(page, { name, role }) {
  const element = h(`div.box.${role}`);
  const field = new TextBox(element);
  field.area.id = field.label.htmlFor = `box-${name}`;
  field.report = () => {
    clearTimeout(field.timer);
    Object.assign(field, { unsent: false, pending: null });
    page.change(name, field.text, role !== "answer");
  };
  field.area.addEventListener("input", field.report);
  field.area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || role === "text") return;
    event.preventDefault();
    if (role === "answer") return element.parentNode.querySelector("button").click();
    const line = field.area.value.slice(0, field.area.selectionStart).split("\n").at(-1);
    const indent = line.match(/^\s*/)[0] + (line.trimEnd().endsWith(":") ? "    " : "");
    document.execCommand("insertText", false, `\n${indent}`);
  });
  const update = (part) => field.update({ ...part, text: page.values[name], labelled: true });
  return { element, update };
}

function menu(page, { name, label, options, drop }) {
  const onchange = ({ target }) => page.change(name, target.value);
  if (drop) {
    const choices = options.map(([value, title]) => h("option", { value }, title));
    const select = h("select", { onchange }, choices);
    const update = () => Object.assign(select, { value: page.values[name] });
    return { element: h("label.field", {}, h("", {}, label), select), update };
  }
  const radios = options.map(([value]) => h("input", { type: "radio", name, value, onchange }));
  const choices = options.map(([, title], n) => h("label", {}, radios[n], title));
  const update = () => {
    for (const radio of radios) radio.checked = radio.value === page.values[name];
  };
  return { element: h("fieldset.choices", {}, h("legend", {}, label), choices), update };
}

function numberField(page, { name, label, least, most }) {
  const input = h("input", { type: "number", min: least, max: most });
  input.oninput = () => /^\d{1,15}$/.test(input.value) && page.change(name, Number(input.value));
  const update = () =>
    input.matches(":focus") || Object.assign(input, { value: page.values[name] });
  input.onblur = update;
  return { element: h("label.field", {}, h("", {}, label), input), update };
}

function checkbox(page, { name, label }) {
  const input = h("input", { type: "checkbox", onchange: () => page.change(name, input.checked) });
  const update = () => Object.assign(input, { checked: page.values[name] });
  return { element: h("label.switch", {}, input, label), update };
}

function actionButton(page) {
  const element = h("button.action", { type: "button" });
  const update = ({ label, action, primary }) => {
    Object.assign(element, { textContent: label, onclick: () => page.press(action) });
    element.classList.toggle("primary", primary);
  };
  return { element, update };
}

function stillPicture(page) {
  const [element, host] = [h("div.output"), { onSettle: (state) => page.settled(state) }];
  const shown = mount(element, host);
  const update = ({ picture, title, ids, selected }) => {
    if (selected && !page.failure) {
      host.onSelect = ({ first, last }) => page.change("selected", [first, last]);
      host.onPage = (number) => page.change("text_page", number);
    }
    const [first, last] = selected ?? [];
    const settings = { title, ids, selected: selected && { first, last }, mode: page.look.mode };
    shown.draw({ ...picture, foldMenu: !selected }, settings);
  };
  return { element, update, close: shown.close };
}

function stepper(page) {
  const [element, host] = [h("div.output"), { onSettle: (state) => page.settled(state) }];
  const shown = mount(element, host);
  let name = null;
  const update = ({ replay, step, undo_label: undoLabel }, isWindow) => {
    const picks = undoLabel !== null && !page.failure;
    host.onWindow = page.live && !page.failure ? (request) => page.askWindow(request) : null;
    host.onPick = picks ? (state, ids) => page.pick(["pick", state.step, ids]) : null;
    host.onUndo = () => page.pick(["undo"]);
    const isNew = replay.name !== name && !isWindow;
    const state = isNew ? { step: page.values.step ?? step, ...page.look } : {};
    shown.draw(replay, { ...state, undoLabel: undoLabel ?? "", compact: undoLabel === null });
    name = replay.name;
  };
  return { element, update, close: shown.close };
}

function row(page, { fold }) {
  const inner = new Parts(h("div.row"), page);
  const element = fold ? h("details", {}, h("summary", {}, fold), inner.element) : inner.element;
  const update = ({ parts }, isWindow) => inner.draw(parts, isWindow);
  return { element, update, close: () => inner.draw([]) };
}

const figure = ([label, value]) => h("", {}, h("strong", {}, value), " ", label);

const KINDS = {
  Box: box,
  Menu: menu,
  Number: numberField,
  Switch: checkbox,
  Button: actionButton,
  Picture: stillPicture,
  Player: stepper,
  Chart: chart,
  Say: rebuilt(message),
  Offer: rebuilt(message),
  Figures: rebuilt(({ values }) => h("div.figures-row", {}, Object.entries(values).map(figure))),
  Table: rebuilt(table),
  Link: rebuilt(({ text, address }) => address && h("a", { href: address }, text)),
  Row: row,
};

/** The parts in one element. */
export class Parts {
  constructor(element, page) {
    Object.assign(this, { element, page, drawn: new Map() });
  }

  /** Draw some parts. `isWindow` says that they only bring the window that a player asked for. */
  draw(parts, isWindow = false) {
    const [before, counts] = [this.drawn, {}];
    const keyed = parts.map((part) => {
      const kind = `${part.kind} ${part.name ?? part.fold ?? ""}`;
      counts[kind] = (counts[kind] ?? 0) + 1;
      return [`${kind} ${counts[kind]}`, part];
    });
    this.drawn = new Map(
      keyed.map(([key, part]) => [key, before.get(key) ?? KINDS[part.kind](this.page, part)]),
    );
    for (const [key, { element, close }] of before) {
      if (this.drawn.has(key)) continue;
      close?.();
      element.remove();
    }
    keyed.forEach(([key, part], place) => {
      const { element, update } = this.drawn.get(key);
      const there = this.element.children[place] ?? null;
      if (element !== there) this.element.insertBefore(element, there);
      update(part, isWindow);
    });
  }
}
