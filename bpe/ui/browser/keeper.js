// Keeps the workspace in this tab, and hands it back when a reload has started a new session.

import { tabIntoMenu } from "./menus.js";

const KEY = "bpe-lab";

export class Keeper {
  constructor() {
    document.addEventListener("keydown", tabIntoMenu, true); // this component is on every page
  }

  update({ session, packed, settled }) {
    try {
      const kept = JSON.parse(sessionStorage.getItem(KEY));
      if (kept && kept.session !== session && !settled) {
        if (this.offeredTo !== session) this.send({ packed: kept.packed });
        this.offeredTo = session;
      } else if (packed) sessionStorage.setItem(KEY, JSON.stringify({ session, packed }));
    } catch {
      // Storage is full or switched off. The app works on, and a reload starts afresh.
    }
  }
}
