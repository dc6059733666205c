// Makes Streamlit components of classes that have `update(data)` and perhaps `close()`.
//
// Streamlit sends a component's code again with each change of its data. So all the classes come
// once, in this library, and each component is only the few lines of stub.js.

/** `kinds` has each class by its component's name, and `styles` each one's CSS. */
export function install(kinds, styles) {
  const built = new WeakMap();
  const sheets = {};
  for (const [name, css] of Object.entries(styles)) {
    sheets[name] = new CSSStyleSheet();
    sheets[name].replaceSync(css);
  }

  // Streamlit calls a component again on each change. This builds it once and then updates it.
  globalThis.showBpeLab ??= (host) => {
    const { name, parentElement: parent } = host;
    if (!built.has(parent)) {
      parent.adoptedStyleSheets = [sheets[name] ?? sheets.plain];
      built.set(parent, new kinds[name](parent));
    }
    const instance = built.get(parent);
    const send = (event) => host.setStateValue("event", { ...event, nonce: Math.random() });
    instance.send = send;
    instance.update(host.data);
    return () => {
      if (instance.send !== send) return; // a later call has taken over
      instance.close?.();
      built.delete(parent);
    };
  };
  dispatchEvent(new Event("bpe-lab-installed"));
  document.addEventListener("keydown", menuKeys, true);
  mendMarkup();
}

/** Mend two things in Streamlit's own markup that make it hard to read or to hear. */
function mendMarkup() {
  // Menus stand outside the app's element, which alone is told whether the theme is dark.
  const app = document.querySelector("[data-st=app]");
  const passThemeOn = () => {
    document.body.style.colorScheme = getComputedStyle(app).colorScheme;
  };
  new MutationObserver(passThemeOn).observe(app, { attributeFilter: ["class"] });
  passThemeOn();
  // An upload box has a label, but a role that hides it.
  new MutationObserver(() => {
    for (const box of document.querySelectorAll("[data-st=dropzone][role=presentation]")) {
      box.role = "group";
    }
  }).observe(document.body, { childList: true, subtree: true });
}

/** The keyboard in Streamlit's pop-up menus. */
function menuKeys(event) {
  const { key, target, shiftKey } = event;
  const menu = document.querySelector("[data-st=menu]");
  if (!menu) return;
  const onItsButton = target.matches?.("[data-st=menu-button][aria-expanded=true]");
  // An open menu is at the end of the page, dozens of Tabs away from its button.
  const entering = key === "Tab" && !shiftKey && onItsButton;
  // A field reports its value when it loses the focus, which it would not do if Esc removed it.
  const leaving =
    key === "Escape" && menu.contains(target) && target.matches("input:not([role=combobox])");
  if (!entering && !leaving) return;
  menu.tabIndex = -1;
  menu.focus();
}
