// The small components.

import { copyButton, h } from "../../display/browser/dom.js";

/** A button that copies a text exactly, line ends included. */
export class Copy {
  constructor(parent) {
    this.root = parent.appendChild(h("div.lab"));
  }

  close() {
    this.root.remove();
  }

  update({ text, label }) {
    this.text = text;
    if (label !== this.label) this.root.replaceChildren(copyButton(label, () => this.text));
    this.label = label;
  }
}

/** A link to copy. */
export class Link {
  constructor(parent) {
    this.field = h("input", {
      readonly: "",
      "aria-label": "Link",
      onfocus: () => this.field.select(),
    });
    const copy = copyButton("Copy link", () => this.field.value);
    this.root = parent.appendChild(h("div.lab.link", {}, this.field, copy));
  }

  close() {
    this.root.remove();
  }

  update({ url }) {
    this.field.value = url;
  }
}

/**
 * Holds back a click on a download button until the page has caught up. A field reports its value
 * only when that click takes its focus, so the button would still hold the file of the old value.
 */
export class HeldClicks {
  constructor() {
    this.waiting = new Set(); // the class of each button's container
    this.hold = (event) => {
      const place = event.target
        .closest("[class*=st-key-save-] button")
        ?.closest("[class*=st-key-]");
      if (!place || !event.isTrusted) return;
      event.stopPropagation();
      this.waiting.add([...place.classList].find((name) => name.startsWith("st-key-")));
      this.asked = Math.random();
      this.send({ asked: this.asked });
    };
    document.addEventListener("click", this.hold, true);
  }

  close() {
    document.removeEventListener("click", this.hold, true);
  }

  update({ asked }) {
    if (asked !== this.asked) return;
    for (const name of this.waiting) document.querySelector(`.${name} button`)?.click();
    this.waiting.clear();
  }
}

/** Tells the server whether the container that it stands in is scrolled into view. */
export class Lookout {
  constructor(parent) {
    this.watcher = new IntersectionObserver((entries) => {
      this.inView = entries.at(-1).isIntersecting;
      this.report();
    });
    this.watcher.observe(parent.host.closest("[data-st=block]"));
  }

  close() {
    this.watcher.disconnect();
  }

  update({ seen }) {
    this.seen = seen;
    this.report();
  }

  report() {
    if (this.inView === !this.seen) this.send({ seen: this.inView });
  }
}
