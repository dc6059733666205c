"""The steps of `reference.py`, each recorded. `cutting.py` saves cutting every word every time."""

from collections.abc import Mapping, Sequence

from bpe import limits
from bpe.engine.training.corpus import ChunkCounts
from bpe.engine.training.settings import TokenName, ids_named
from bpe.engine.training.trace import StopReason
from bpe.engine.training.unigram.cutting import Cutter
from bpe.engine.training.unigram.reference import starting_pieces
from bpe.engine.training.unigram.trace import (
    Removal,
    Standing,
    UnigramLog,
    UnigramSettings,
    UnigramTrace,
)
from bpe.engine.work import Progress, silent
from bpe.errors import BPEError, quoted

CHEAPEST, DEAREST = 7, 3  # pieces kept on record for each step
# The course starts from 300 pieces and keeps 100. A larger vocabulary starts in that proportion.
_FEWEST_AT_START, _START_RATIO = 300, 3
_TEACHING_SIZES = "Unigram training here is for teaching sizes."


def train(
    corpus: ChunkCounts, settings: UnigramSettings, progress: Progress | None = None
) -> UnigramTrace:
    """Remove pieces until the vocabulary is small enough, and record every step."""
    progress, words = progress or silent, dict(corpus.chunks)
    check_size(words, settings)
    start = _starting_vocabulary(words, settings)
    pieces, spelled = tuple(start), list(words)
    wanted = _removals_wanted(pieces, len(words), settings)
    cutter = Cutter(words, pieces, list(start.values()))
    cuts = {word: [(0, cutter.cut(index))] for index, word in enumerate(words)}

    steps: list[Removal] = []
    users: list[tuple[str, ...]] = []
    costs = cutter.costs()
    standings = [_standing(cutter, costs, corpus)]
    for done in range(wanted):
        if done % 16 == 0:
            progress(done, wanted)
        if picked := done < len(settings.picks):
            id = _find_pick(settings.picks[done], done + 1, pieces, costs)
        else:
            id = min(costs, key=costs.__getitem__)
        cost, tied = costs[id], list(costs.values()).count(min(costs.values()))
        users.append(tuple(spelled[index] for index in cutter.users(id)))
        recut = {spelled[index]: cut for index, cut in cutter.remove(id).items()}
        for word, cut in recut.items():
            cuts[word].append((done + 1, cut))
        costs = cutter.costs()
        standings.append(now := _standing(cutter, costs, corpus))
        name = pieces[id].encode()
        steps.append(Removal(name, id, cost, tied, now.loss, (*recut,), now.corpus_tokens, picked))
    progress(wanted, wanted)

    counts = tuple(start.values())
    log = UnigramLog(settings, words, pieces, counts, tuple(standings), cuts, tuple(users))
    return UnigramTrace(tuple(steps), StopReason.REACHED, corpus.size, log)


def check_size(words: Mapping[str, int], settings: UnigramSettings) -> None:
    """Refuse a run that would be slow, or that could not reach its vocabulary size."""
    if (size := sum(map(len, words))) > limits.UNIGRAM_CHARACTERS:
        raise BPEError(
            f"{_TEACHING_SIZES} The distinct words of this corpus have {size:,} characters, and "
            f"the limit is {limits.UNIGRAM_CHARACTERS:,}. Use less text."
        )
    if len(longest := max(words, key=len, default="")) > limits.UNIGRAM_WORD:
        raise BPEError(
            f"{_TEACHING_SIZES} The word {quoted(longest, 20)} has {len(longest):,} characters, "
            f"and the limit is {limits.UNIGRAM_WORD:,}. Break it up with spaces."
        )
    if settings.pieces is None and (settings.vocab_size or 0) > limits.UNIGRAM_VOCABULARY:
        raise BPEError(
            f"{_TEACHING_SIZES} A vocabulary of {settings.vocab_size:,} is over the limit of "
            f"{limits.UNIGRAM_VOCABULARY:,}. Ask for a smaller one."
        )
    if len(settings.pieces or ()) > (most := _START_RATIO * limits.UNIGRAM_VOCABULARY):
        raise BPEError(f"{_TEACHING_SIZES} The limit is {most:,} starting pieces. Give fewer.")
    least = smallest_vocabulary(words, settings.reserved)
    if settings.vocab_size is not None and settings.vocab_size < least:
        raise BPEError(
            f"A vocabulary of {settings.vocab_size} is too small: the single characters and "
            f"{', '.join(settings.reserved[-3:])} always stay, and take {least}. "
            "Ask for at least that."
        )


def smallest_vocabulary(words: Mapping[str, int], reserved: Sequence[str]) -> int:
    """Count the tokens that no step can remove."""
    return len(set("".join(words))) + len(reserved)


def _starting_vocabulary(words: Mapping[str, int], settings: UnigramSettings) -> dict[str, int]:
    """Count the starting pieces in the corpus. Characters that were not given are added last."""
    if settings.pieces is None:
        size = settings.vocab_size or smallest_vocabulary(words, ())
        longest_run = smallest_vocabulary(words, ()) + _START_RATIO * limits.UNIGRAM_VOCABULARY
        size = min(max(_FEWEST_AT_START, _START_RATIO * size), longest_run)
        return starting_pieces(dict(words), size)
    counts = dict.fromkeys([*settings.pieces, *"".join(words)], 0)
    for word, times in words.items():
        for start in range(len(word)):
            for end in range(start + 1, len(word) + 1):
                if word[start:end] in counts:
                    counts[word[start:end]] += times
    for piece, count in counts.items():
        if not count:
            raise BPEError(
                f"The starting piece {quoted(piece)} is in no word of the corpus, so it has no "
                "probability. Leave it out."
            )
    return counts


def _removals_wanted(pieces: Sequence[str], words: int, settings: UnigramSettings) -> int:
    """Count the steps to take.

    With no size asked for, a third of the longer pieces stay, but at most one for every two
    distinct words: with one for each, no word would ever have to be cut.
    """
    if settings.vocab_size is None:
        longer = sum(len(piece) > 1 for piece in pieces)
        wanted = longer - min(longer // _START_RATIO, words // 2)
    else:
        wanted = len(pieces) + len(settings.reserved) - settings.vocab_size
    return max(wanted, len(settings.picks))


def _standing(cutter: Cutter, costs: dict[int, float], corpus: ChunkCounts) -> Standing:
    ranked = sorted(costs, key=costs.__getitem__)
    del ranked[CHEAPEST:-DEAREST]
    extremes = tuple((id, costs[id]) for id in ranked)
    return Standing(cutter.loss(), cutter.length + corpus.specials, cutter.total, extremes)


def _find_pick(
    pick: TokenName, number: int, pieces: Sequence[str], costs: Mapping[int, float]
) -> int:
    for id in ids_named(pick, [piece.encode() for piece in pieces]):
        if id in costs:
            return id
    raise BPEError(
        f"Hand-picked removal {number}, {quoted(pick)}, is not a piece that can be removed at "
        "that step. Pick another."
    )
