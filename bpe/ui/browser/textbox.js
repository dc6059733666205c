// A text box that reports as you type, and keeps carriage returns.
//
// A textarea turns CR and CRLF into LF. So the true text is kept beside it, and each edit is
// applied to both. The server's copy is taken only when it has received our latest edit.

import { h } from "../../display/browser/dom.js";

const QUIET_MS = 40;
const RESEND_MS = 3000;
const UNDO_DEPTH = 20;

const asShown = (text) => text.replace(/\r\n?/g, "\n");

/** The place in the true text of a place in the textarea. */
function truePlace(text, shown) {
  let place = shown;
  for (let at = text.indexOf("\r\n"); at >= 0 && at < place; at = text.indexOf("\r\n", at + 2)) {
    place += 1;
  }
  return place;
}

export class TextBox {
  constructor(parent) {
    Object.assign(this, { text: "", shown: "", pending: null, earlier: [] });
    this.area = h("textarea", { id: "box", spellcheck: false, dir: "auto", autocapitalize: "off" });
    this.label = h("label", { for: "box" });
    this.area.onpaste = ({ clipboardData }) => {
      this.pasted = clipboardData.getData("text/plain");
    };
    this.area.onbeforeinput = () => {
      this.from = this.area.selectionStart;
    };
    this.area.oninput = (event) => {
      this.edited(event);
      this.fit();
    };
    this.area.onblur = () => this.unsent && this.report();
    this.area.addEventListener("keydown", ({ key }) => key === "Escape" && this.area.blur());
    this.root = parent.appendChild(h("div.lab.textbox", {}, this.label, this.area));
  }

  close() {
    clearTimeout(this.timer);
    this.sizer?.disconnect();
    this.root.remove();
  }

  update({ text, lastEdit, label, labelled, placeholder, rows, grows }) {
    this.label.textContent = label;
    this.label.classList.toggle("unseen", !labelled);
    Object.assign(this.area, { placeholder, rows });
    if (grows && !this.sizer) {
      // A box's lines wrap anew when its width changes, and it has none while it is hidden.
      this.sizer = new ResizeObserver(() => requestAnimationFrame(() => this.fit()));
      this.sizer.observe(this.root);
    }
    if (this.pending && lastEdit !== this.pending) return;
    clearTimeout(this.timer);
    this.pending = null;
    if (text === this.text) return;
    [this.text, this.shown] = [text, asShown(text)];
    this.area.value = this.shown;
    this.fit();
  }

  /** Make a box that grows as tall as its text, up to most of the window. */
  fit() {
    if (!this.sizer) return;
    const { area } = this;
    area.style.height = "auto";
    area.style.height = `min(${area.scrollHeight + area.offsetHeight - area.clientHeight}px, 60vh)`;
  }

  edited({ inputType = "" }) {
    const [old, now] = [this.shown, this.area.value];
    const pasted = inputType === "insertFromPaste" ? this.pasted : null;
    // What follows the caret, and what came before the edit, are unchanged.
    let tail = 0;
    const most = Math.min(old.length, now.length - this.area.selectionEnd);
    while (tail < most && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
    let head = 0;
    const reach = Math.min(old.length - tail, now.length - tail, this.from ?? 0);
    while (head < reach && old[head] === now[head]) head++;
    const typed = now.slice(head, now.length - tail);
    const before = this.text.slice(0, truePlace(this.text, head));
    const after = this.text.slice(truePlace(this.text, old.length - tail));
    let text = before + (pasted && asShown(pasted) === typed ? pasted : typed) + after;
    // A lone CR that an edit has brought up against an LF must stay a line of its own.
    if (asShown(text) !== now) text = `${before.replace(/\r$/, "\n")}${typed}${after}`;
    if (inputType.startsWith("history")) {
      text = this.earlier.findLast((kept) => asShown(kept) === now) ?? text;
    }
    if (this.text.includes("\r")) this.earlier = [...this.earlier.slice(-UNDO_DEPTH), this.text];
    const quiet = this.pending ? QUIET_MS : 0; // with no answer awaited, there is no need to wait
    Object.assign(this, { text, shown: now, pending: Math.random(), unsent: true, from: 0 });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.report(), quiet + now.length / 2000);
  }

  /** Send the text, and again until the server has it: the connection may be down. */
  report() {
    clearTimeout(this.timer);
    this.unsent = false;
    this.send({ text: this.text, edit: this.pending });
    this.timer = setTimeout(() => this.report(), RESEND_MS);
  }
}
