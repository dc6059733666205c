// A figure in the Figure menu. The browser makes its PNG, since the server may lack the fonts.

import { h } from "../../display/browser/dom.js";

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

export class Preview {
  constructor(parent) {
    this.image = h("img");
    const named = { tabindex: 0, role: "group", "aria-label": "Preview" };
    this.root = parent.appendChild(h("div.lab.preview", named, this.image));
  }

  close() {
    this.root.remove();
  }

  /** `pngs` counts the clicks on Save as PNG. */
  async update({ name, svg, title, pngs }) {
    const isAsked = pngs > this.pngs;
    if (svg !== this.svg) Object.assign(this.image, { src: addressOf(svg), alt: title });
    Object.assign(this, { svg, pngs });
    if (isAsked) save(await asPng(svg), `${name}.png`);
  }
}
