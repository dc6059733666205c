"""The work of `bpe.show` and `bpe.figure`: find out what was asked for, and have it drawn."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from bpe import limits
from bpe.display import figures, player, sentences, views, web
from bpe.display.encoded import Encoded, encoding_replay
from bpe.display.figures import Figure, Series
from bpe.display.legend import Json, Legend
from bpe.display.player import Replay
from bpe.display.run import lay_out
from bpe.display.sentences import counted
from bpe.display.svg import drawings
from bpe.display.svg.painter import STYLES, Style
from bpe.engine.tokenizer import Explanation, Tokenizer
from bpe.engine.training.algorithms import AnyTrace
from bpe.errors import BPEError, quoted, valid_text, whole_number

_KINDS = ("step", "tokens", "tree", "aligned", "merges")
_MOST_TREES = 24
Steps = int | range | None


@dataclass(frozen=True, repr=False)
class Shown:
    """A live picture. A notebook draws it, and `save` writes it as a web page."""

    picture: Json
    settings: Json  # as `browser/mount.js` lists them
    still: Figure  # what is seen without scripts
    note: str = ""  # says what was left out

    def save(self, path: str | os.PathLike[str]) -> list[Path]:
        """Write one .html file that works offline, and return its path."""
        page = web.page(self.picture, self.settings, self.note, self.still.image())
        return figures.save({figures.destination(path, [".html", ".htm"]): page})

    def _repr_html_(self) -> str:
        return web.cell_output(self.picture, self.settings, self.note, self.still.image())

    def __repr__(self) -> str:
        return f"<{self.still.title}: a notebook draws this, or use .save('name.html')>"


def of_replay(replay: Replay, step: int) -> Shown:
    """Make the player, open at a step. Of a long run it holds only the steps around that one."""
    window = player.window(replay, {"step": step, "steps": limits.NOTEBOOK_STEPS})
    note = player.left_out(window)
    if replay.total > limits.NOTEBOOK_STEPS:
        note += " For other steps, give bpe.show a step."
    return Shown(window, {"step": step}, drawings.step(replay, step, STYLES["colour"]), note)


def show(subject: object, text: str | None, step: int | None) -> Shown:
    """Do the work of `bpe.show`."""
    kind = _usual_kind(subject, text)
    if kind == "step":
        replay = replay_of(subject)
        return of_replay(replay, _step(step, replay.total))
    encodings = _encodings(subject, text, step)
    if kind == "aligned":
        picture = views.aligned_view(encodings)
        return Shown(picture, {}, drawings.view(picture, STYLES["colour"]))
    [encoded] = encodings.values()
    picture, explanation = views.tokens_view(encoded), encoded.explanation
    ids = [item.id for item in encoded.items(0, limits.TOKENS_DRAWN) if item.id >= 0]
    title, still = counted(len(ids), "token"), drawings.view(picture, STYLES["colour"])
    is_cut = len(ids) < len(explanation.ids) or len(explanation.text) < len(valid_text(text))
    note = f"Only the first {title} are drawn." if is_cut else ""
    return Shown(picture, {"title": title, "ids": str(ids)}, still, note)


def figure(
    subject: object, text: str | None, step: Steps, kind: str | None, style: Style, ids: bool
) -> Figure | Series:
    """Do the work of `bpe.figure`."""
    usual = _usual_kind(subject, text)
    kind = usual if kind is None else kind
    if kind not in _KINDS:
        raise BPEError(f"There is no kind {quoted(kind)}. Choose one of: {', '.join(_KINDS)}.")
    if usual == "aligned" and kind != "aligned":
        raise BPEError(f"kind={kind!r} draws one tokenizer. Several can only be 'aligned'.")
    if kind == "merges":
        if text is not None:
            raise BPEError("A table of merges draws no text. Leave the text out.")
        return drawings.table(_table(subject, step), style)
    if kind == "step":
        replay = replay_of(subject, text)
        if isinstance(step, range):
            return drawings.steps(replay, _within(step, 0, replay.total), style)
        return drawings.step(replay, _step(step, replay.total), style)
    if isinstance(step, range):
        raise BPEError(f"A range of steps is for kind='step' or 'merges', not for {kind!r}.")
    if kind == "tree":
        return drawings.trees(_trees(subject, text, step), style)
    encodings = _encodings(subject, text, step)
    if kind == "aligned":
        return drawings.view(views.aligned_view(encodings), style)
    [encoded] = encodings.values()
    return drawings.view(views.tokens_view(encoded), style, ids)


def _usual_kind(subject: object, text: str | None) -> str:
    """Say which picture something gets if none is named, or why it cannot be drawn."""
    if isinstance(subject, Mapping | list | tuple):
        return "aligned"
    if isinstance(subject, AnyTrace | Explanation) and text is None:
        return "step"
    if isinstance(subject, AnyTrace | Tokenizer):
        return "tokens"
    if isinstance(subject, Explanation):
        raise BPEError("An explanation has its own text. Leave the other one out.")
    advice = " Load a tokenizer by its name with bpe.load()." if isinstance(subject, str) else ""
    raise BPEError(
        f"{quoted(subject)} cannot be drawn. Give a trace, an explanation, or one or more "
        f"tokenizers and then a text.{advice}"
    )


def replay_of(subject: object, text: str | None = None) -> Replay:
    """Return the replay of a trace's training, of an explanation, or of a text's encoding."""
    if isinstance(subject, AnyTrace) and text is None:
        return lay_out(subject, subject.text)
    [encoded] = _encodings(subject, text, None).values()
    return encoding_replay(encoded)


def _encodings(subject: object, text: str | None, step: int | None) -> dict[str, Encoded]:
    """Encode the text with each tokenizer, under the name that its row gets."""
    if isinstance(subject, Explanation):
        if step is not None:
            raise BPEError("Of an explanation, only kind='step' has steps. Leave the step out.")
        if subject.tokenizer is None:
            raise BPEError("Only an explanation from tokenizer.explain() can be drawn.")
        return {"Tokens": Encoded(subject.tokenizer, subject)}
    if text is None:
        raise BPEError("This picture needs a text to encode. Give one as the second argument.")
    if isinstance(subject, Mapping):
        named = {valid_text(str(name)): _tokenizer(one, step) for name, one in subject.items()}
    else:
        given = subject if isinstance(subject, list | tuple) else [subject]
        listed = enumerate((_tokenizer(one, step) for one in given), 1)
        named = {f"{n}. {one.family}, {len(one):,}": one for n, one in listed}
    if not named:
        raise BPEError("There is no tokenizer to draw. Give at least one.")
    start = valid_text(text)[: limits.EXPORTED_TEXT]
    return {name: Encoded(one, one.explain(start)) for name, one in named.items()}


def _tokenizer(subject: object, step: int | None) -> Tokenizer:
    """Take a tokenizer as it is, and a trace as its tokenizer after `step` steps."""
    if isinstance(subject, AnyTrace):
        return subject.tokenizer(step)
    if not isinstance(subject, Tokenizer):
        raise BPEError(f"{quoted(subject)} is not a tokenizer. bpe.load() gives one by its name.")
    if step is not None:
        raise BPEError("A finished tokenizer has no steps. Give its trace, or use explain(text).")
    return subject


def _trees(subject: object, text: str | None, step: int | None) -> list[Json]:
    """Picture the merge tree of each token of a text, or of the token that a step made."""
    if isinstance(subject, AnyTrace) and text is None:
        legend, ids = Legend(subject.tokenizer(step)), [s.id for s in subject.steps[:step][-1:]]
        problem = "No merge has been made by this step, so there is no merge tree."
    else:
        [encoded] = _encodings(subject, text, step).values()
        legend, ids = encoded.legend(), encoded.explanation.ids
        problem = f"Trees are drawn for 1 to {_MOST_TREES} tokens; this text has {len(ids):,}."
    if reason := sentences.words_for(legend.tokenizer).no_tree:
        raise BPEError(reason)
    if not 0 < len(ids) <= _MOST_TREES:
        raise BPEError(problem)
    return [views.tree_view(legend, id) for id in ids]


def _table(subject: object, step: Steps) -> figures.TextTable:
    """List the first `step` merges of a trace or a tokenizer, or those numbered in a range."""
    if isinstance(subject, AnyTrace):
        return figures.steps_table(subject, _rows(step, len(subject.steps)))
    if isinstance(subject, Tokenizer) and subject.merges:
        return figures.merges_table(subject, _rows(step, len(subject.merges)))
    raise BPEError("A table needs a trace, or a tokenizer that has a list of merges.")


def _rows(step: Steps, total: int) -> range:
    if isinstance(step, range):
        return _within(step, 1, total)
    return range(1, _step(step, total, default=total) + 1)


def _step(step: int | None, total: int, default: int = 0) -> int:
    number = default if step is None else whole_number(step, "The step", 0)
    if number > total:
        raise BPEError(f"There is no step {number:,}: the steps here are 0 to {total:,}.")
    return number


def _within(steps: range, first: int, last: int) -> range:
    if not steps or steps.step < 0 or steps[0] < first or steps[-1] > last:
        raise BPEError(f"{steps} has to count upwards, within range({first}, {last + 1}).")
    return steps
