// Putting a live picture in place of the static one in a notebook's output.
// It lives in a shadow root, so that its styles and the notebook's leave each other alone.

import { clamp, h } from "./dom.js";
import { mount } from "./mount.js";

/** Say whether an element's text is light, which means that its page is dark. */
function isOnDark(element) {
  const [red, green, blue] = getComputedStyle(element).color.match(/[\d.]+/g) ?? [];
  return 0.3 * red + 0.6 * green + 0.1 * blue > 140;
}

/** Keep the picture's colours in step with the notebook's theme. */
function followTheme(host) {
  const follow = () => {
    host.style.colorScheme = isOnDark(host) ? "dark" : "light";
  };
  // No event announces a new theme, but notebooks name theirs in an attribute of the page.
  const watcher = new MutationObserver(follow);
  for (const element of [document.documentElement, document.body]) {
    watcher.observe(element, { attributes: true });
  }
  new IntersectionObserver(follow).observe(host); // a hidden cell may not have its colours yet
  follow();
}

/** Lift the tooltip above the whole page, since a notebook clips what leaves a cell. */
function liftTooltip(root) {
  const tip = root.querySelector(".tooltip");
  if (!tip.showPopover) return;
  tip.popover = "manual";
  const lift = () => {
    tip.togglePopover(false); // so that it comes above a player that has filled the screen since
    tip.togglePopover(true);
  };
  for (const name of ["pointerover", "focusin"]) root.addEventListener(name, lift, true);
}

/** Count the rows that a player needs for its bars and text, so that a small one stays low. */
function rowsOf({ frames, stretch }) {
  const bars = Math.max(...frames.map(({ candidates }) => candidates.length));
  return clamp(Math.max(bars, stretch.bytes.length / 10), 5, 10);
}

/** Start the picture in each output that has this key and has not been started. */
export function showInNotebook(key, picture, settings, style) {
  const page = document.currentScript?.getRootNode() ?? document;
  for (const host of page.querySelectorAll(`[data-bpe="${key}"]`)) {
    if (host.shadowRoot) continue;
    const shadow = host.attachShadow({ mode: "open" });
    shadow.append(h("style", {}, style));
    mount(shadow).draw(picture, { ...settings, compact: true }); // it does not grow with the window
    const root = shadow.querySelector(".lab");
    if (picture.kind === "player") root.style.setProperty("--rows", rowsOf(picture));
    followTheme(host);
    liftTooltip(root);
    // The notebook would take a plain key as a command, such as X to cut the cell.
    host.addEventListener("keydown", (event) => {
      const isCommand = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
      if (!isCommand) event.stopPropagation();
    });
  }
}
