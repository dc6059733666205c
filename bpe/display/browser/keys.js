// The player's keyboard shortcuts, which work anywhere on the page unless a control needs the key.
// In a notebook, where there can be several players, they work only in the one that has the focus.

const ACTIONS = {
  ArrowRight: "forward",
  PageDown: "forward",
  ArrowLeft: "back",
  PageUp: "back",
  Home: "first",
  End: "last",
  " ": "play",
  p: "present",
  v: "predict",
  c: "beats",
  3: "beats",
  Escape: "leave",
};
// Controls that always use the keys themselves.
const EDITORS = `input:not([type=range], [type=radio], [type=checkbox]), textarea, select, canvas,
  [contenteditable], [role=listbox], [role=menu], [role=dialog], [role=combobox]`;
// Controls that use them only for someone who came there by keyboard, and not after a click.
const CHOICES = "[role=tab], [role=radio], [role=radiogroup], [type=radio], [type=checkbox]";

/** Call `onAction(name)` for each shortcut, until `signal` aborts. It returns false to pass. */
export function listenForKeys(root, onAction, signal) {
  // The player may itself have been put on the page by a click on a tab.
  let byMouse = !document.activeElement?.matches(":focus-visible");

  const actionFor = (event) => {
    const path = event.composedPath();
    const [target, ours] = [path[0], path.includes(root)];
    const within = (selector) => path.some((node) => node.matches?.(selector));
    const action = ACTIONS[event.key] ?? ACTIONS[event.key?.toLowerCase()];
    if (event.ctrlKey || event.metaKey || event.altKey) return null;
    if (!ours && root.getRootNode().host?.matches(".bpe-output")) return null;
    if (ours && ["Escape", "PageDown", "PageUp"].includes(event.key)) return action;
    if (within(EDITORS)) return null;
    if (within(CHOICES)) return byMouse ? action : null;
    if (!ours && target.matches?.("input, [role=slider]")) return null;
    if (event.key === " " && target.matches?.("button, a, summary")) return null;
    return action;
  };

  const onKey = (event) => {
    if (event.key === "Tab") byMouse = false;
    const action = root.checkVisibility() && actionFor(event);
    // A key that is held down stays the player's, so that it does not run on into the page.
    if (!action || (onAction(action) === false && !event.repeat)) return;
    event.preventDefault();
    if (event.target.closest?.(CHOICES)) {
      event.stopPropagation(); // or the arrow would also move to the next tab
      root.focus({ preventScroll: true });
    }
  };
  const onPointer = () => {
    byMouse = true;
  };
  document.addEventListener("keydown", onKey, { capture: true, signal });
  document.addEventListener("pointerdown", onPointer, { capture: true, signal });
}
