// The one way to put a picture on a page, for the app, notebooks, saved pages and the static site.
//
// A picture is JSON from bpe/display/player.py or views.py. The *host* is whatever shows it, and is
// an object with any of these callbacks:
//
//   onSettle(state)         the picture has come to rest in a new state
//   onWindow(request)       a player needs other steps, or another page: draw what
//                           `player.window(replay, request)` gives. Without it, it keeps to its own
//   onPick(state, tokens)   a bar was picked by hand. Without it, bars cannot be picked
//   onUndo(state)           the button that `undoLabel` names was pressed
//   onPage(page)            a view of tokens needs another page
//   onSelect({first, last, id})   tokens of a view were selected
//
// A view's state is {mode}. A player's is described at `Player.state`.

import { Player } from "./player.js";
import { View } from "./view.js";

/** Make room for one picture in `parent`. Nothing shows until `draw` is called. */
export function mount(parent, host = {}) {
  let [shown, source, data] = [null, null, null];
  return {
    /**
     * Draw a picture, given as an object or as JSON text. A setting that is left out stays as it is.
     * A player's are step, phase, mode, predict, beats, compact and undoLabel. A view's are mode,
     * title, ids and selected.
     */
    draw(picture, settings = {}) {
      if (picture !== source) data = typeof picture === "string" ? JSON.parse(picture) : picture;
      source = picture;
      const Kind = data.kind === "player" ? Player : View;
      if (!(shown instanceof Kind)) {
        shown?.close();
        shown = new Kind(parent, host);
      }
      shown.draw(data, settings);
    },
    get state() {
      return shown.state;
    },
    close: () => shown?.close(),
  };
}
