"""A vocabulary as tables and charts: its tokens, their descendants, their lengths and kinds."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import islice

import numpy as np
import pandas as pd

from bpe.analysis import plotting
from bpe.analysis.report import Report, described
from bpe.analysis.search import KINDS, Inventory, Rows
from bpe.display import descriptions
from bpe.display.labels import in_hex, label, pair_label
from bpe.display.legend import usual_origin
from bpe.display.sentences import counted, percent, times
from bpe.engine.tokenizer import Tokenizer
from bpe.engine.training.algorithms import AnyTrace
from bpe.engine.work import Progress, effort, silent
from bpe.errors import BPEError
from bpe.formats.tables import write_csv

_COUNT = "count when merged"
_STEP_HEADINGS = {"tied": "candidates tied", "picked": "picked by hand"}
_LONGEST_BAR = 30  # longer tokens share the last bar
_SPECIAL = list(KINDS).index("special")


def token_table(tokenizer: Tokenizer, stock: Inventory, rows: Rows) -> pd.DataFrame:
    """Tabulate the tokens in these rows for the screen, clipping long ones."""
    columns, ids = _columns(tokenizer), stock.ids[rows].tolist()
    table = pd.DataFrame(_described(tokenizer, ids, columns, 40), columns=columns)
    return table.astype({_COUNT: "Int64"}) if _COUNT in table else table


@effort(tokenizer=1)
def vocabulary_csv(tokenizer: Tokenizer, *, progress: Progress = silent) -> bytes:
    """Write every token as CSV, with none clipped."""

    def ids() -> Iterator[int]:
        for done, id in enumerate(sorted(tokenizer.vocabulary)):
            if done % 2000 == 0:
                progress(done, len(tokenizer))
            yield id

    columns = _columns(tokenizer)
    return write_csv(columns, _described(tokenizer, ids(), columns, None))


def trace_csv(trace: AnyTrace, merges: int | None = None) -> bytes:
    """Write the steps of a training run as CSV: the first `merges` of them, or all."""
    rows = [_step_row(trace, k) for k in range(len(trace.steps[:merges]))]
    settings = described(trace.log.settings) | {f"{trace.step_name}s used": len(rows)}
    header = list(rows[0]) if rows else ["step"]
    return write_csv(header, (list(row.values()) for row in rows), settings)


def _step_row(trace: AnyTrace, k: int) -> dict[str, object]:
    """List all that a step records: first its tokens, and then its figures."""
    fields = vars(trace.steps[k])
    tokens = {name: value for name, value in fields.items() if isinstance(value, bytes)}
    tokens["token"] = trace.spelling(fields["id"])
    row: dict[str, object] = {"step": k + 1}
    row |= {name: label(token, longest=None) for name, token in tokens.items()}
    for name, value in fields.items():
        if isinstance(value, int | float | Fraction):
            heading = _STEP_HEADINGS.get(name, name.replace("_", " "))
            row[heading] = float(value) if isinstance(value, Fraction) else value
    return row


def is_new(tokenizer: Tokenizer, id: int) -> bool:
    """Say whether training added this token to a tokenizer that it went on from."""
    return bool(id >= tokenizer.extras.get("first_new", math.inf))


def _columns(tokenizer: Tokenizer) -> list[str]:
    """Name the columns that this tokenizer can fill."""
    has_parents = bool(tokenizer.merges) or tokenizer.is_ranked
    ordinary = (id for id in tokenizer.vocabulary if id not in tokenizer.special_ids)
    is_filled = {
        "id": True,
        "new": "first_new" in tokenizer.extras,
        "token": True,
        "bytes": True,
        "length": True,
        "left parent": has_parents,
        "right parent": has_parents,
        _COUNT: bool(tokenizer.counts),
        "score": any(tokenizer.model.score(id) is not None for id in islice(ordinary, 1)),
    }
    return [name for name in is_filled if is_filled[name]]


def _described(
    tokenizer: Tokenizer, ids: Iterable[int], columns: list[str], longest: int | None
) -> Iterator[list[object]]:
    """Yield each token's row. Its bytes are those of the text, with a space for ▁ and no ##."""
    tokens = tokenizer.vocabulary
    counts = {m[2]: n for m, n in zip(tokenizer.merges, tokenizer.counts, strict=False)}
    for id in ids:
        text, pair = tokenizer.as_typed(id), parents(tokenizer, id)
        data = tokens[id] if id in tokenizer.model.word_ends else text
        left, right = (label(tokens[p], longest=longest) for p in pair) if pair else ("", "")
        cells = {
            "id": id,
            "new": "new" if is_new(tokenizer, id) else "",
            "token": label(tokens[id], longest=longest),
            "bytes": in_hex(data[:longest]) + ("…" if longest and len(data) > longest else ""),
            "length": len(text),
            "left parent": left,
            "right parent": right,
            _COUNT: counts.get(id),
            "score": tokenizer.model.score(id),
        }
        yield [cells[name] for name in columns]


def parents(tokenizer: Tokenizer, id: int) -> tuple[int, int] | None:
    """Give the two tokens whose merge makes this one, or None if no merge does."""
    return None if id in tokenizer.special_ids else tokenizer.model.parents(id)


def same_token(tokenizer: Tokenizer, id: int, spelling: bytes) -> int | None:
    """Find a token that was chosen earlier, perhaps in another tokenizer, and give its id here."""
    if tokenizer.vocabulary.get(id) == spelling:
        return id
    try:
        return tokenizer.token_id(spelling)
    except BPEError:
        return None


def origin(tokenizer: Tokenizer, id: int) -> str:
    """Say in a sentence where a token comes from. Merges are numbered from 1."""
    if made := usual_origin(tokenizer, id):  # as the merge tree's tooltips have it
        joined = pair_label(tokenizer.vocabulary[made.left], tokenizer.vocabulary[made.right])
        counts = tokenizer.counts
        seen = f", a pair seen {times(counts[made.merge - 1])}" if counts else ""
        if is_new(tokenizer, id):
            return f"New: training added it to the tokenizer that it went on from, as {joined}."
        return f"Made by merge {made.merge:,}: {joined}{seen}."
    said, score = descriptions.unmerged_token(tokenizer, id), tokenizer.model.score(id)
    if score is None or not -50 < score < 0 or id in tokenizer.special_ids:
        return said
    return (
        f"{said} Its score, {descriptions.score(score)}, is the logarithm of its probability: "
        f"about 1 in {float(f'{math.exp(-score):.2g}'):,.0f}."
    )


def built_from(tokenizer: Tokenizer, id: int, most: int) -> list[int]:
    """List the first `most` tokens that have this one as a parent."""
    if not tokenizer.is_ranked:
        made = (new for left, right, new in tokenizer.merges if id in (left, right))
        return list(dict.fromkeys(made))[:most]
    # A rank file lists no merges, and finding parents is slow. Only a token that is this one
    # and one other, end to end, is worth asking about.
    token, known = tokenizer.vocabulary[id], tokenizer.ordinary_ids
    candidates = (
        other
        for other, whole in tokenizer.vocabulary.items()
        if (whole.startswith(token) and whole[len(token) :] in known)
        or (whole.endswith(token) and whole[: -len(token)] in known)
    )
    children = (other for other in sorted(candidates) if id in (parents(tokenizer, other) or ()))
    return list(islice(children, most))


def charted(stock: Inventory, with_alphabet: bool) -> Rows:
    """Choose the rows to chart.

    The alphabet would swamp a small vocabulary, so it is left out unless it is asked for or is all
    there is.
    """
    learned = ~stock.in_alphabet & (stock.kinds != _SPECIAL)
    return np.flatnonzero(~stock.in_alphabet | (with_alphabet or not learned.any()))


def lengths(stock: Inventory, rows: Rows) -> Report:
    """Count the tokens of each length in these rows, leaving out special tokens."""
    sizes = stock.lengths[rows][stock.kinds[rows] != _SPECIAL]
    tally = np.bincount(np.minimum(sizes, _LONGEST_BAR))
    names = [f"{n}+" if n == _LONGEST_BAR else str(n) for n in range(len(tally))]
    table = pd.DataFrame({"length in bytes": names, "tokens": tally})
    if not len(sizes):
        return Report(table, "This vocabulary has only special tokens.")
    table = table[int(np.flatnonzero(tally)[0]) :]
    bars = {
        "type": "bar",
        "x": table["length in bytes"].tolist(),
        "y": table["tokens"].tolist(),
        "marker": {"color": plotting.ACCENT},
        "hovertemplate": "length %{x}: %{y:,}<extra></extra>",
    }
    xaxis = plotting.axis("length in bytes", type="category", tickangle=0)
    return Report(
        table,
        f"The commonest length is {counted(int(np.bincount(sizes).argmax()), 'byte')}, the mean is "
        f"{sizes.mean():.1f}, and the longest token has {sizes.max():,}.",
        plotting.figure(bars, height=338, xaxis=xaxis, yaxis=plotting.axis("tokens", tally.max())),
    )


def kinds(stock: Inventory, rows: Rows) -> Report:
    """Count the tokens of each kind in these rows."""
    tally = np.bincount(stock.kinds[rows], minlength=len(KINDS))
    table = pd.DataFrame({"kind": list(KINDS.values()), "tokens": tally})
    shares = dict(zip(KINDS, tally / max(tally.sum(), 1), strict=True))
    partial = percent(shares["partial"]) + " hold" if shares["partial"] else "none holds"
    return Report(
        table,
        f"Of {counted(len(rows), 'token')}, {percent(shares['word'])} are words or parts of "
        f"words, and {partial} only part of a character.",
        plotting.bars(list(KINDS.values()), {"tokens": tally}, "tokens"),
    )


def longest(stock: Inventory, most: int) -> Rows:
    """Find the rows of the `most` longest tokens, leaving out special tokens."""
    rows = np.flatnonzero(stock.kinds != _SPECIAL)
    return rows[np.argsort(-stock.lengths[rows], kind="stable")[:most]]
