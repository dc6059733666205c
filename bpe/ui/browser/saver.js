// Buttons that save a file, and its preview if it is a figure. A click asks the server for the file,
// so that it is never one from an earlier run. The browser makes a PNG, with the fonts that it has.

import { h } from "../../display/browser/dom.js";

const TYPES = { svg: "image/svg+xml", html: "text/html" };
const SCALE = 3; // pixels of the PNG for each of the figure's
const MOST_PIXELS = 16e6; // phones refuse a larger canvas

const addressOf = (svg) => `data:image/svg+xml,${encodeURIComponent(svg)}`;

/** Hand a file to the browser as a download. */
function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Draw an SVG on a canvas, and resolve to it as a PNG. */
async function asPng(svg) {
  const image = h("img", { src: addressOf(svg) });
  await image.decode();
  const { naturalWidth: width, naturalHeight: height } = image;
  const scale = Math.min(SCALE, Math.sqrt(MOST_PIXELS / (width * height)));
  const size = { width: Math.floor(width * scale), height: Math.floor(height * scale) };
  const canvas = h("canvas", size);
  canvas.getContext("2d").drawImage(image, 0, 0, size.width, size.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
}

export class Saver {
  constructor(parent) {
    this.root = parent.appendChild(h("div.lab.saver"));
  }

  close() {
    this.root.remove();
  }

  build(buttons, hasPreview) {
    for (const [format, label] of Object.entries(buttons)) {
      const onclick = () => {
        this.waiting = { format, asked: Math.random() };
        this.send({ asked: this.waiting.asked });
      };
      this.root.append(h("button", { type: "button", onclick }, label));
    }
    if (!hasPreview) return;
    this.image = h("img");
    this.root.append(h("div", { tabindex: 0, role: "group", "aria-label": "Preview" }, this.image));
  }

  async update({ name, buttons, svg, title, asked, file }) {
    if (!this.root.firstChild) this.build(buttons, Boolean(svg));
    if (svg && svg !== this.svg) Object.assign(this.image, { src: addressOf(svg), alt: title });
    this.svg = svg;
    if (!asked || asked !== this.waiting?.asked) return;
    const { format } = this.waiting;
    this.waiting = null;
    this.send({ asked: null });
    const blob = format === "png" ? await asPng(file) : new Blob([file], { type: TYPES[format] });
    save(blob, `${name}.${format}`);
  }
}
