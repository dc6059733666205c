"""The public functions that draw."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from bpe.engine.drawable import Drawable
from bpe.engine.tokenizer import Explanation, Tokenizer
from bpe.engine.training.trace import Trace
from bpe.engine.training.unigram.trainer import UnigramTrace

if TYPE_CHECKING:
    from bpe.display.figures import Figure, Series
    from bpe.display.notebook import Shown
_Encoder = Tokenizer | Trace | UnigramTrace
Subject = _Encoder | Explanation | Sequence[_Encoder] | Mapping[str, _Encoder]


def show(subject: Subject, text: str | None = None, *, step: int | None = None) -> "Shown":
    """Draw something live in a notebook. The result can also `.save("name.html")`.

    Args:
        subject: A trace or an explanation, for the player. With a text, a tokenizer for its
            tokens, or several tokenizers, in a list or by name in a dict, to compare them.
        text: What to encode. A trace encodes it with its tokenizer.
        step: Where the player opens, or after how many steps a trace's tokenizer is taken.
    """
    from bpe.display import notebook

    return notebook.show(subject, text, step)


def figure(
    subject: Subject,
    text: str | None = None,
    *,
    step: int | range | None = None,
    kind: Literal["step", "tokens", "tree", "aligned", "merges"] | None = None,
    style: Literal["colour", "print"] = "colour",
    hide_answer: bool = False,
    ids: bool = True,
) -> "Figure | Series":
    """Draw a figure for a slide or an exam. The result can `.save("name.svg")`.

    Args:
        subject: As for `show`.
        text: As for `show`.
        step: As for `show`. A range gives a numbered figure for each step.
        kind: The picture; by default, the one that `show` draws. "tree" is each token's merge
            tree, and "merges" a table, which can also be saved as .tex or .md.
        style: "print" is in black and white.
        hide_answer: Draw the question, with room for the answer.
        ids: Whether a text's tokens have their ids under them.
    """
    from bpe.display import figures, notebook

    return notebook.figure(subject, text, step, kind, figures.style_of(style, hide_answer), ids)


Drawable._as_html = lambda result: show(result)._repr_html_()
