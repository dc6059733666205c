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
