// Building elements. Strings always become text nodes, so a user's text is never read as HTML.

/** Build an element from a name such as "div.card", its attributes and its children. */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const drawn = ["svg", "path"].includes(tag);
  const element = drawn
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag || "span");
  if (classes.length) element.setAttribute("class", classes.join(" "));
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== null && value !== undefined) element.setAttribute(key, value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

/** Set an element's text if it differs. Setting the same text would cost a new layout. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Write a number with commas between its thousands. */
export const number = new Intl.NumberFormat("en").format;

/** Keep a value between two bounds. */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** Copy a text exactly, and tell whether that worked. Call it while handling a click. */
async function copy(text, button) {
  const written = navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  return (await written) || copyBySelecting(text, button);
}

/** Copy without the clipboard API, which plain HTTP lacks and a frame may be denied. */
function copyBySelecting(text, button) {
  // Safari copies only if something is selected. A field would change the text's line ends, so
  // it holds a stand-in, and the copy event is given the real text.
  const field = h("textarea", { readonly: "", style: "position: fixed; top: 0; opacity: 0" }, "-");
  field.oncopy = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  button.after(field);
  field.focus({ preventScroll: true });
  field.setSelectionRange(0, 1);
  const copied = document.execCommand("copy");
  button.focus({ preventScroll: true });
  field.remove();
  return copied;
}

/** Build a button that copies `text()`. */
export function copyButton(label, text) {
  const button = h("button", { type: "button", "aria-live": "polite" }, label);
  button.onclick = async () => {
    button.textContent = (await copy(text(), button)) ? "Copied" : "Could not copy";
    setTimeout(() => button.replaceChildren(label), 1500);
  };
  return button;
}

/** Fold some controls away behind a button. `open(true)` brings them out beside it. */
export function fold(label, ...controls) {
  const folded = h(".tools", {}, controls);
  const button = h("button", { type: "button", onclick: () => open(folded.hidden) }, label);
  const open = (isOpen) => {
    [folded.hidden, button.ariaExpanded] = [!isOpen, isOpen];
  };
  open(false);
  return { element: h(".fold", {}, button, folded), open };
}

/** Build the control "‹ 2 of 7 ›" for a text of several pages, or return null for one page. */
export function pager(page, pages, turn) {
  if (!(pages > 1)) return null;
  const go = (to) => turn(clamp(to, 0, pages - 1));
  const field = h("input", { type: "number", min: 1, max: pages, value: page + 1 });
  field.setAttribute("aria-label", "Page of the text");
  field.onchange = () => go(Math.round(field.value) - 1);
  const arrow = (label, sign, by) =>
    h("button", { type: "button", "aria-label": label, onclick: () => go(page + by) }, sign);
  const total = ` of ${number(pages)} `;
  return h(".pager", {}, arrow("Previous page", "‹", -1), field, total, arrow("Next page", "›", 1));
}
