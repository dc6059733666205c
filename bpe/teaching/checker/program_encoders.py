"""Testing a student's `encode` and `decode`, or just the ids of one text, against a tokenizer.

A few faulty encoders do two jobs here. They pick out the texts that would show their faults under
this vocabulary, and they name the cause when they give a student's wrong result.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, islice, pairwise
from typing import Any

from bpe.analysis.encoding import longest_match
from bpe.display.encoded import Encoded, encoding_replay
from bpe.display.labels import label, pair_label
from bpe.display.legend import merge_number
from bpe.display.player import Replay
from bpe.display.sentences import counted
from bpe.engine.models.bpe import MergingModel
from bpe.engine.pipeline.patterns import GPT_PATTERNS
from bpe.engine.pipeline.splits import as_split
from bpe.engine.pipeline.text import Piece
from bpe.engine.tokenizer import Tokenizer
from bpe.teaching.checker import programs
from bpe.teaching.checker.faults import Cause
from bpe.teaching.checker.programs import Failure, Program, Report, WrongShapeError, shared_start
from bpe.teaching.dice import Dice

Encoder = Callable[[Tokenizer, str], list[int]]

# A plain encoder may go through every merge for every chunk. So beyond the first few texts, it gets
# this many characters divided by the size of the vocabulary. A clock would not be repeatable.
_AFFORDABLE = 30_000_000
_SHORT = 300  # characters. A longer text is not replayed whole, and a longer chunk not misencoded.
_GUESSED = 5_000  # characters of a text on which every faulty encoder is tried


def check_encoder(
    tokenizer: Tokenizer, encode: Any, decode: Any, watch: programs.Watcher
) -> Report:
    """Do the work of `bpe.check_encoder`."""
    encoder = Program(encode, "encode", _read_ids, watch)
    decoder = None if decode is None else Program(decode, "decode", _read_text, watch)
    specials = [special.text for special in tokenizer.specials]

    def is_usable(text: str) -> bool:
        """What becomes of an unknown character is a matter of taste, so none is tried."""
        is_known = tokenizer.unknown_id not in tokenizer.encode(text)
        return is_known and programs.is_fair(text, specials)

    def smallest(texts: Iterable[str], fails: Callable[[str], object]) -> str | None:
        failing = next(filter(fails, texts), None)
        return failing and programs.shrink(failing, specials, lambda t: is_usable(t) and fails(t))

    first = list(filter(is_usable, dict.fromkeys(_telling_texts(tokenizer))))
    more = list(filter(is_usable, dict.fromkeys(_more_texts(tokenizer))))
    sizes = accumulate(len(text) * len(tokenizer) for text in more)
    texts = first + more[: sum(size <= _AFFORDABLE for size in sizes)]
    if (text := smallest(texts, lambda t: encoder(t) != tokenizer.encode(t))) is not None:
        return _encoding_report(tokenizer, encoder, text, first)
    if decoder:
        text = smallest(first + more, lambda t: _misdecoded(tokenizer, decoder, t) is not None)
        if text is not None:
            return _decoding_report(tokenizer, decoder, text)
    done = "Your encoder and decoder are" if decoder else "Your encoder is"
    tried = "They were made from this tokenizer's own merges and special tokens."
    return Report(f"{done} right on all {len(texts):,} texts.", tried)


def check_ids(encoded: Encoded, ids: Sequence[int]) -> Report:
    """Compare the ids that a student's encoder made of a text with the right ones."""
    tokenizer, text, right = encoded.tokenizer, encoded.explanation.text, encoded.explanation.ids
    if list(ids) == right:
        return Report(f"Your ids are right: {counted(len(right), 'token')}.", "")
    place = shared_start(ids, right)
    reason, shown = _difference(encoded, ids, place)
    yours, ours = _listed(tokenizer, ids, place), _listed(tokenizer, right, place)
    cause = _cause(tokenizer, {text: list(ids)}) if len(text) <= _GUESSED else ""
    headline = f"Token {place + 1:,} is the first that differs."
    return Report(headline, reason, text, yours, ours, cause, shown=shown)


def faulty_example(tokenizer: Tokenizer) -> tuple[str, list[int]] | None:
    """Give a word, and the wrong ids that an encoder with a common fault makes of it."""
    for cause in _MERGING:
        for word in _words_that_show(cause, tokenizer):
            return word, _FAULTS[cause](tokenizer, word)
    return None


def _read_ids(result: Any) -> list[int]:
    ids = result.tolist() if hasattr(result, "tolist") else result
    if not isinstance(ids, list | tuple) or not all(hasattr(id, "__index__") for id in ids):
        raise WrongShapeError("a list of whole numbers")
    return list(map(int, ids))


def _read_text(result: Any) -> str:
    if not isinstance(result, str):
        raise WrongShapeError("a str")
    return result


# The texts.

_POINTED = (
    *("a", " a", "ab", "the", "A", "é", "猫", "𓂀", "e\u0301", "\0", " ", "\n", "\r\n", "\t", ""),
    *("a ", "a  b", "a\n\nb", "a\n\n", "a\n b", "\u00a0a", "it's", "I'LL", "12345", "a1", "a_b!?"),
)
_ODD = " \n\r\t'sS.,<|>0123é€🙂"


def _telling_texts(tokenizer: Tokenizer) -> Iterator[str]:
    """Yield few texts, each for a reason: a slow encoder of a large vocabulary gets only these."""
    yield from _POINTED
    tokens = _tokens(tokenizer)
    yield from tokens[:2] + tokens[-2:]
    for cause in _MERGING:
        yield from islice(_words_that_show(cause, tokenizer), 2)
    # A split shows only where a merge would cross one of its cuts, as "th" does in "'the".
    joined = [sign + token for token in tokens[:100] for sign in ("'", " ", "\n", "1")]
    for name in ("none", *GPT_PATTERNS):
        other = replace(tokenizer, splits=(as_split(name),))
        yield from islice((one for one in joined if other.encode(one) != tokenizer.encode(one)), 1)
    names = [special.text for special in tokenizer.specials]
    nested = [name for name in names if any(other in name for other in names[:50] if other != name)]
    for name in dict.fromkeys([*names[:2], *names[-1:], *nested[:3]]):
        yield from (name, f"a{name}b", f" {name} ", name * 2, name * 3, name[:-1], f"\n\n{name}")


def _more_texts(tokenizer: Tokenizer) -> Iterator[str]:
    """Yield texts made by chance from the tokenizer's tokens, the short ones first."""
    dice, tokens = Dice("encoders"), _tokens(tokenizer) or ["a"]
    names = [special.text for special in tokenizer.specials]
    yield from names[:300]
    for parts in (1, 2, 3, 5, 10):
        for _ in range(50):
            pools = [tokens[:20], tokens, dice.pick([tokens[:200], _ODD, names or tokens])]
            yield "".join(dice.pick(dice.pick(pools)) for _ in range(parts))
    yield from (token * times for token in tokens[:10] for times in (3, 4, 5))
    yield max(tokens, key=len)
    yield "".join(token.strip() for token in tokens[:100])
    words = [dice.pick(tokens) for _ in range(100)]
    yield " ".join(dice.pick(words) for _ in range(3_000))  # crosses the edge of a block


def _tokens(tokenizer: Tokenizer) -> list[str]:
    """List the texts of the learned tokens, the earliest first. Half a character is completed."""
    ids = sorted(tokenizer.ordinary_ids.values())
    spellings = (tokenizer.as_typed(id) for id in ids[:1_000] + ids[1_000::50] + ids[-2:])
    texts = ((token + b"\xa9\xa9\xa9").decode(errors="ignore") for token in spellings if token[1:])
    return list(dict.fromkeys(filter(None, texts)))


def _words_that_show(cause: Cause, tokenizer: Tokenizer) -> Iterator[str]:
    """Yield words that a faulty way of merging gets wrong.

    In most of them two tokens compete for a letter, as "th" and "he" do in "the".
    """
    tokens = _tokens(tokenizer)[:300] if tokenizer.family == "BPE" else []
    crossed = (a + b[1:] for a in tokens[:60] for b in tokens if a[-1] == b[0])
    words = sorted(islice(crossed, 1_000), key=lambda word: (not word.isalpha(), len(word)))
    words += [token + token[-1] for token in tokens] + [token * 2 for token in tokens[:50]] + tokens
    return (word for word in words if _FAULTS[cause](tokenizer, word) != tokenizer.encode(word))


# Faulty encoders. Those that merge wrongly are given one chunk, and the others a whole text.


def _merging_by(key: Callable[[int, int], object], tokenizer: Tokenizer, chunk: str) -> list[int]:
    """Encode a chunk, always making the merge whose rank and place give the lowest key."""
    assert isinstance(tokenizer.model, MergingModel)
    find, ids = tokenizer.model.find, list(tokenizer.alphabet.known_symbols(chunk))
    while found := [(merge, n) for n, pair in enumerate(pairwise(ids)) if (merge := find(pair))]:
        _, place, id = min((key(rank, place), place, id) for (rank, id), place in found)
        ids[place : place + 2] = [id]
    return ids


def _longest_match(tokenizer: Tokenizer, chunk: str) -> list[int]:
    return longest_match(tokenizer, tokenizer.alphabet.known_symbols(chunk))


def _by_chunk(encode_chunk: Encoder, tokenizer: Tokenizer, text: str) -> list[int]:
    ids = []
    for piece in tokenizer.pretokenizer.layout(text, True):
        if piece.role != "chunk":
            ids += [] if piece.role == "dropped" else [piece.id]
        elif len(piece.text) <= _SHORT:
            ids += encode_chunk(tokenizer, piece.text)
        else:
            ids += tokenizer.model.encode(piece.text)
    return ids


def _with_split(name: str, tokenizer: Tokenizer, text: str) -> list[int]:
    return replace(tokenizer, splits=(as_split(name),)).encode(text)


def _shortest_specials(tokenizer: Tokenizer, text: str) -> list[int]:
    specials, names = tokenizer.specials, {special.text for special in tokenizer.specials}
    kept = (s for s in specials if not any(s.text[:n] in names for n in range(len(s.text))))
    return replace(tokenizer, specials=tuple(kept)).encode(text)


def _without_specials(tokenizer: Tokenizer, text: str) -> list[int]:
    return [id for id in tokenizer.encode(text) if id not in tokenizer.special_ids]


_IN_ORDER = "Of all the pairs in a chunk, merge the one that was learned first."
_MERGING: dict[Cause, Encoder] = {
    Cause("Merging from left to right", _IN_ORDER): partial(_merging_by, lambda rank, place: place),
    Cause("Making the latest merge first", _IN_ORDER): partial(_merging_by, lambda rank, _: -rank),
    Cause("Taking the longest token", "Make the merges again, in their order."): _longest_match,
    Cause("Merging overlaps from the right", "In “aaa”, a + a joins the first two."): partial(
        _merging_by, lambda rank, place: (rank, -place)
    ),
}
_FAULTS: dict[Cause, Encoder] = {
    Cause("Special tokens read as text", "Cut the text at them first."): partial(
        Tokenizer.encode, specials=False
    ),
    Cause("Special tokens dropped", "Put re.split's pattern in brackets."): _without_specials,
    Cause("The shorter of two special tokens taken", "Try the longest first."): _shortest_specials,
    Cause("Start or end tokens added", "Give the ids of the text alone."): partial(
        Tokenizer.encode, add_ends=True
    ),
    **{cause: partial(_by_chunk, encode) for cause, encode in _MERGING.items()},
    Cause("Merges across chunks", "Split the text as in training."): partial(_with_split, "none"),
    **{
        Cause(f"The split {name}", "Split the text as in training."): partial(_with_split, name)
        for name in ("whitespace", *GPT_PATTERNS)
    },
}
_CUT_SHORT = Cause("Ids that stop inside a character", "Decode with errors='replace'.")
_BY_TOKEN = Cause(
    "Decoding token by token",
    "A token can be part of a character, so join all the bytes first, and decode them once.",
)


def _cause(tokenizer: Tokenizer, results: Mapping[str, object]) -> str:
    """Name the faulty encoders that give the first of these results, and most of the others.

    Not all, since one fault can be written in several ways, which differ on a few odd texts.
    """
    leeway = sum(ids != tokenizer.encode(text) for text, ids in results.items()) // 3

    def fits(cause: Cause) -> bool:
        differ = (_FAULTS[cause](tokenizer, text) != ids for text, ids in results.items())
        return not next(differ) and sum(differ) <= leeway

    possible = (cause for cause in _FAULTS if tokenizer.family == "BPE" or cause not in _MERGING)
    return programs.likely(filter(fits, possible))


# The reports.


def _replay(encoded: Encoded, step: int | None = None) -> tuple[Replay, int] | None:
    """Give the replay of our encoding, open at a merge or else at the end."""
    if encoded.tokenizer.alphabet.unit == "words":
        return None
    replay = encoding_replay(encoded)
    return replay, replay.total if step is None else step


def _encoding_report(tokenizer: Tokenizer, encoder: Program, text: str, more: list[str]) -> Report:
    encoded, result = Encoded(tokenizer, tokenizer.explain(text)), encoder(text)
    headline, code = "Your encoder fails on this text.", f"{encoder.name}({programs.literal(text)})"
    cause = encoder.unsteady(text)
    if isinstance(result, Failure):
        ours, shown = _listed(tokenizer, encoded.explanation.ids), _replay(encoded, 0)
        return Report(headline, result.reason, text, result.outcome, ours, cause, code, shown)
    # On one small text several faults give the same ids, so a cause must fit the others too.
    cause = cause or _cause(tokenizer, {one: encoder(one) for one in [text, *more]})
    report = check_ids(encoded, result)
    reason = f"{report.headline} {report.reason}"
    return replace(report, headline=headline, reason=reason, cause=cause, code=code)


def _listed(tokenizer: Tokenizer, ids: Sequence[int], place: int = 0) -> str:
    """Write the ids round a place, and then their tokens."""
    start = max(0, place - 5) if len(ids) > 15 else 0
    shown = ids[start : start + 15]
    before, after = "…, " * (start > 0), ", …" * (start + 15 < len(ids))
    tokens = " | ".join(label(tokenizer.vocabulary.get(id, b"?")) for id in shown)
    return f"[{before}{', '.join(map(str, shown))}{after}]  {tokens}".rstrip()


def _difference(
    encoded: Encoded, ids: Sequence[int], place: int
) -> tuple[str, tuple[Replay, int] | None]:
    """Say why the token at a place is wrong, and give the replay at the step that shows it."""
    tokenizer, right = encoded.tokenizer, encoded.explanation.ids

    def named(id: int) -> str:
        return f"“{label(tokenizer.token(id))}” (id {id})"

    if place == len(ids):
        return f"Yours ends, but the text goes on with {named(right[place])}.", _replay(encoded)
    if ids[place] not in tokenizer.vocabulary:
        return f"This tokenizer has no id {ids[place]}. {tokenizer.id_range}", _replay(encoded)
    if place == len(right):
        return f"The text has ended, but yours goes on with {named(ids[place])}.", _replay(encoded)
    piece, start, end = _piece_at(encoded, place)
    chunk, whole = piece.text, b"".join(map(tokenizer.token, right[start:end]))
    if len(encoded.explanation.text) > _SHORT and tokenizer.chunks(chunk) == [chunk]:
        encoded = Encoded(tokenizer, tokenizer.explain(chunk))  # it could be on any page
    yours = [tokenizer.vocabulary.get(id, b"") for id in ids[start : start + len(whole)]]
    cuts = {cut for cut in accumulate(map(len, yours)) if cut <= len(whole)}
    if piece.role != "chunk":
        why, step = "That is a special token, which is never cut or merged.", 0
    elif tokenizer.family != "BPE":
        why, step = "", 0
    elif not b"".join(yours).startswith(whole):
        why, step = f"With this tokenizer, your ids do not spell “{label(whole)}”.", 0
    elif len(whole) not in cuts:
        why, step = f"A chunk ends after “{label(chunk)}”, so a token must too.", 0
    else:
        why, step = _missed_merge(encoded, chunk, cuts)
    said = f"Yours is {named(ids[place])}, and it should be {named(right[place])}. {why}"
    return said.strip(), _replay(encoded, step)


def _piece_at(encoded: Encoded, place: int) -> tuple[Piece, int, int]:
    """Find the chunk or special token that holds a token, and where its tokens start and end."""
    explanation, end = encoded.explanation, 0
    for index in explanation.layout.order:
        start, end = end, end + len(explanation.piece_spans[index])
        if end > place:
            break
    return explanation.layout.piece(index), start, end


def _missed_merge(encoded: Encoded, chunk: str, cuts: set[int]) -> tuple[str, int]:
    """Find the first merge that closes a gap at which the student's tokens are cut."""
    tokenizer, events = encoded.tokenizer, encoded.explanation.events

    def gaps(step: int) -> dict[int, tuple[int, int]]:
        """Give the pair on either side of each gap, by the number of bytes before it."""
        ids = encoded.explanation.record.ids(chunk, step)
        ends = accumulate(len(tokenizer.token(id)) for id in ids)
        return dict(zip(ends, pairwise(ids), strict=False))

    def merge(pair: tuple[int, int]) -> str:
        rank = tokenizer.model.rank(pair)
        number = "" if rank is None else f"merge {merge_number(tokenizer, rank):,}, "
        return number + pair_label(*map(tokenizer.token, pair))

    open_at_first = cuts & gaps(0).keys()
    steps = range(len(events) + 1)
    step = bisect_left(steps, True, key=lambda step: not open_at_first <= gaps(step).keys()) - 1
    if step == len(events):
        return "No merge joins any more of our tokens.", step
    if events[step].rank is None:
        return "This tokenizer looks a whole chunk up before it merges.", step
    before = gaps(step)
    missed = before[min(open_at_first - gaps(step + 1).keys())]
    rivals = [
        p for gap, p in before.items() if gap not in cuts and tokenizer.model.rank(p) is not None
    ]
    if missed in rivals:
        return f"Where {merge(missed)}, overlaps itself, it takes the leftmost place.", step
    if rivals := [pair for pair in rivals if pair[1] == missed[0] or pair[0] == missed[1]]:
        return f"You made {merge(rivals[0])}, but {merge(missed)}, comes before it.", step
    return f"You did not make {merge(missed)}.", step


def _misdecoded(tokenizer: Tokenizer, decoder: Program, text: str) -> tuple[int, ...] | None:
    """Return ids that are decoded wrongly: a text's, or all but the last, as a model may stop."""
    ids = tuple(tokenizer.encode(text))
    for given in (ids, ids[:-1]) if text[-1:] > "\x7f" else (ids,):
        yours, ours = decoder(given), tokenizer.decode(given)
        # The last word's marker may or may not become a space.
        either = [ours.rstrip(" "), ours.rstrip(" ") + " "] if tokenizer.alphabet.marker else []
        if yours not in (ours, *either):
            return given
    return None


def _decoding_report(tokenizer: Tokenizer, decoder: Program, text: str) -> Report:
    ids = _misdecoded(tokenizer, decoder, text) or ()
    yours, ours, cause = decoder(ids), tokenizer.decode(ids), decoder.unsteady(ids)
    if not isinstance(yours, Failure):
        place = shared_start(yours, ours) + 1
        yours = Failure(repr(yours), f"Character {place:,} is the first that differs.")
    if any("\ufffd" in tokenizer.decode([id]) for id in ids):
        cause = cause or programs.likely([_CUT_SHORT if "\ufffd" in ours else _BY_TOKEN])
    headline = "Your decoder fails on the ids of this text."
    reason = f"The ids are {_listed(tokenizer, ids)}. {yours.reason}"
    code = f"{decoder.name}({list(ids) if len(ids) < 30 else 'tokenizer.encode(report.text)'})"
    shown = _replay(Encoded(tokenizer, tokenizer.explain(text)))
    return Report(headline, reason, text, yours.outcome, repr(ours), cause, code, shown)
