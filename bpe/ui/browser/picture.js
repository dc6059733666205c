// Streamlit as the host of a player or a view. Each event holds the picture's whole state, because
// a later event takes the place of one that the server has not yet read.

import { mount } from "../../display/browser/mount.js";

export class Picture {
  constructor(parent) {
    this.host = {};
    this.shown = mount(parent, this.host);
  }

  report(more = {}) {
    const event = { seek: this.seek, ...this.shown.state, ...more };
    const text = JSON.stringify(event);
    if (text !== this.reported || Object.keys(more).length) this.send(event);
    this.reported = text;
  }

  /** `seek` changes when the server, and not the picture itself, has changed its state. */
  update({ picture, seek, listens, step, phase, mode, predict, beats, ...settings }) {
    const callbacks = {
      onSettle: () => this.report(),
      onWindow: () => this.report(),
      onPick: (_, pick) => this.report({ pick }),
      onUndo: () => this.report({ undo: true }),
      onPage: (page) => this.report({ page }),
      onSelect: (selected) => this.report({ selected }),
    };
    for (const [name, callback] of Object.entries(callbacks)) {
      this.host[name] = listens.includes(name) ? callback : null;
    }
    const state = seek === this.seek ? {} : { step, phase, mode, predict, beats };
    if (seek !== this.seek) Object.assign(this, { seek, reported: null });
    this.shown.draw(picture, { ...settings, ...state });
  }

  close() {
    this.shown.close();
  }
}
