"""Building a tokenizer from what a file or a student gave, with checks that it holds together."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import dropwhile
from typing import AnyStr

from bpe import limits
from bpe.engine.models.alphabet import Alphabet, new_alphabet
from bpe.engine.models.bpe import Merge, MergeList
from bpe.engine.pipeline import decoders, normalisers, patterns
from bpe.engine.pipeline.pretokenizer import only_at_start
from bpe.engine.pipeline.specials import Special, special_names
from bpe.engine.pipeline.splits import Separator, Split, Splitter
from bpe.engine.pipeline.text import readable, to_stand_ins
from bpe.engine.tokenizer import Tokenizer, merge_tokenizer
from bpe.errors import quoted
from bpe.formats.tokenizers.reading import DamagedError, expect_id, expect_items, unsupported

BRACKETED = re.compile(r"<.+>|\[.+\]")  # the look of a special token, where no file lists them


def by_id(entries: Iterable[tuple[object, bytes]], allow_empty: bool = False) -> dict[int, bytes]:
    """Collect a vocabulary, refusing bad and duplicate ids, empty tokens and too many bytes."""
    tokens: dict[int, bytes] = {}
    for given, token in entries:
        if (id := expect_id(given)) in tokens:
            raise DamagedError(f"it has a duplicate id, {id}")
        if not token and not allow_empty:
            raise DamagedError(f"token {id} is empty")
        tokens[id] = token
    check_size(sum(map(len, tokens.values())))
    return tokens


def check_size(size: int) -> None:
    """Refuse a vocabulary whose tokens add up to this many bytes, if that is over the limit."""
    if size > limits.VOCABULARY_BYTES:
        most = limits.megabytes(limits.VOCABULARY_BYTES)
        raise DamagedError(f"its tokens add up to more than {most}, the limit for a vocabulary")


def check_scores(scores: Iterable[float]) -> None:
    """Refuse scores that cannot be added up."""
    if not all(abs(score) < 1e30 for score in scores):
        raise DamagedError("one of its scores is not a number")


def check_unmade(names: Iterable[str], known: Collection[str]) -> None:
    """Refuse a token that no merge makes if it is two tokens joined, and looks like no special."""
    for name in names:
        cuts = () if BRACKETED.fullmatch(name) else range(1, min(len(name), 200))
        if any(name[:cut] in known and name[cut:] in known for cut in cuts):
            raise DamagedError(f"no merge makes {quoted(name)}, so the merges seem cut short")


def merge_of(left: AnyStr, right: AnyStr, ids: Mapping[AnyStr, int], skipped: int = 0) -> Merge:
    """Number a merge that names its tokens. `skipped` is the length of a prefix such as ##."""
    try:
        return ids[left], ids[right], ids[left + right[skipped:]]
    except KeyError as error:
        merge, lacking = f"{quoted(left)} + {quoted(right)}", quoted(error.args[0])
        raise DamagedError(f"the merge {merge} needs an unknown token, {lacking}") from None
    except TypeError:
        raise DamagedError(f"a merge should be two tokens, not {quoted([left, right])}") from None


def spell_merges(
    known: Mapping[int, bytes], merges: Sequence[Merge], prefix: str = ""
) -> dict[int, bytes]:
    """Add the token of each merge in turn. Sizes are checked first: 40 doublings are a terabyte."""
    tokens, size = dict(known), sum(map(len, known.values()))
    skipped = len(prefix.encode())  # a merge drops the ## of its right half
    for left, right, id in merges:
        if left not in tokens or right not in tokens:
            parent = right if left in tokens else left
            is_later = any(parent == made for _, _, made in merges)
            fault = "comes later: the merges form a cycle or are out of order"
            fault = fault if is_later else "is unknown"
            raise DamagedError(f"token {id} is made from token {parent}, which {fault}")
        start, ending = tokens[left], tokens[right][skipped:]
        size += 0 if id in tokens else len(start) + len(ending)  # two merges may make one token
        check_size(size)
        if tokens.setdefault(id, token := start + ending) != token:
            raise DamagedError(f"it has a duplicate id, {id}")
    return tokens


def with_specials(tokens: Mapping[int, bytes], specials: Collection[Special]) -> dict[int, bytes]:
    """Add special tokens to a vocabulary. One may share its id with the token of the same name."""
    vocabulary = dict(tokens)
    if len(special_names(special.text for special in specials)) < len(specials):
        raise DamagedError("it lists a special token twice")
    for special in specials:
        token = vocabulary.setdefault(special.id, special.text.encode())
        if token != special.text.encode() and to_stand_ins(token) != special.text:
            raise DamagedError(f"it has a duplicate id, {special.id}")
    check_size(sum(map(len, vocabulary.values())))
    return vocabulary


def whole_chunk_ids(
    tokens: Mapping[int, bytes], specials: Iterable[Special], alphabet: Alphabet
) -> dict[bytes, int]:
    """List the tokens that a chunk is looked up among before merging: all but the special ones."""
    reserved = {special.id for special in specials} - set(alphabet.ids.values())
    return {token: id for id, token in tokens.items() if id not in reserved}


def byte_alphabet(ids: Mapping[bytes, int]) -> Alphabet:
    """Make an alphabet of a vocabulary's 256 bytes, with the ids that they have there."""
    alphabet = Alphabet("bytes", {token[0]: id for token, id in ids.items() if len(token) == 1})
    if len(alphabet.ids) < 256:
        raise DamagedError("some of the 256 bytes have no token, so it seems cut short")
    return alphabet


def from_ids(
    pairs: Mapping[int, object], split: Split, specials: tuple[Special, ...] = ()
) -> Tokenizer:
    """Build a tokenizer from the pair of ids that makes each id. Each byte's id is its value."""
    halves = ((expect_items(pairs[id], 2, f"the merge of token {id}"), id) for id in sorted(pairs))
    merges = tuple((expect_id(left), expect_id(right), id) for (left, right), id in halves)
    alphabet = new_alphabet("bytes")
    tokens = with_specials(spell_merges(alphabet.tokens(), merges), specials)
    return merge_tokenizer(tokens, specials, split, MergeList(alphabet, merges))


def from_pairs(
    merges: object, vocabulary: object, split: Split, specials: Sequence[str] | None
) -> Tokenizer:
    """Build a tokenizer from pairs of bytes. `bpe.from_merges` describes the arguments.

    With None for `specials`, they are the tokens of the vocabulary that no merge makes.
    """
    if isinstance(merges, str | bytes) or not isinstance(merges, Iterable):
        raise DamagedError(f"the merges should be a list of pairs of bytes, not {quoted(merges)}")
    listed = (expect_items(pair, 2, "a merge") for pair in merges)
    pairs = dict.fromkeys((_token(a), _token(b)) for a, b in listed)  # of repeats, the first counts
    made = dict.fromkeys([*(bytes([byte]) for byte in range(256)), *map(b"".join, pairs)])
    vocabulary = dict(enumerate(made)) if vocabulary is None else vocabulary
    if not isinstance(vocabulary, Mapping):
        raise DamagedError(f"the vocabulary should be {{id: bytes}}, not {quoted(vocabulary)}")
    entries = (item[::-1] if isinstance(item[0], bytes) else item for item in vocabulary.items())
    tokens = by_id((id, _token(token)) for id, token in entries)
    ids = {token: id for id, token in sorted(tokens.items(), reverse=True)}  # the lowest counts
    if lacking := [token for token in made if token not in ids]:
        raise DamagedError(f"the vocabulary lacks {quoted(lacking[0])}, which the merges need")
    made_ids = {token: ids[token] for token in made}
    model = MergeList(byte_alphabet(made_ids), tuple(merge_of(a, b, made_ids) for a, b in pairs))
    if specials is None:
        unmade = [token for token in tokens.values() if token not in made]
        check_unmade((t.decode("latin-1") for t in unmade), {t.decode("latin-1") for t in made})
        specials = list(dict.fromkeys(map(readable, unmade)))
    new = [name.encode() for name in specials if name.encode() not in ids]
    for id, token in enumerate(new, max(tokens) + 1):
        ids[token], tokens[id] = id, token
    marked = tuple(Special(name, ids[name.encode()]) for name in specials)
    return merge_tokenizer(tokens, marked, split, model)


def _token(value: object) -> bytes:
    if not isinstance(value, bytes | bytearray) or not value:
        raise DamagedError(f"a token should be bytes, such as b'th', not {quoted(value)}")
    return bytes(value)


# Checks on a tokenizer that a file has described stage by stage

_INSERTED = ("new", "prefix", "separator", "unknown_text")  # the fields that a stage puts in a text


def checked(tokenizer: Tokenizer) -> Tokenizer:
    """Return the tokenizer if its stages fit together and keep within the limits."""
    stages = [*tokenizer.normalisers, *tokenizer.splits, *tokenizer.decoders]
    ends, tokens = tokenizer.ends.around([]), tokenizer.vocabulary.values()
    if max(len(stages), len(ends)) > limits.STAGES:
        raise DamagedError(f"it has over {limits.STAGES} stages, or start and end tokens")
    for stage in stages:
        _check_stage(stage)
    _check_order(tokenizer)
    if not {*ends, tokenizer.unknown_id} - {None} <= tokenizer.vocabulary.keys():
        raise DamagedError("its unknown, start or end token is not in its vocabulary")
    longest, family = max(tokens, key=len, default=b""), tokenizer.family
    if family in ("WordPiece", "Unigram") and len(longest) > 4 * limits.SPECIAL_LENGTH:
        raise DamagedError(f"its token {quoted(longest)} is too long to search a text for")
    # Unigram keeps every beginning of every token, so its memory grows with their lengths squared.
    if family == "Unigram" and sum(len(token) ** 2 for token in tokens) > limits.UNIGRAM_TABLE:
        raise DamagedError("it has too many long tokens to search a text for")
    return tokenizer


def _check_stage(stage: object) -> None:
    match stage:
        case decoders.ReplaceInTokens(replacement):
            _check_stage(replacement)
        case normalisers.Replace(old=""):
            raise DamagedError("one of its stages replaces the empty text")
        case normalisers.ReplacePattern(pattern) | Separator(pattern):
            patterns.checked_pattern(pattern)
        case normalisers.CharacterMap():
            stage.apply("é", patterns.Budget(1))  # a table that is cut short says so now
    for text in (getattr(stage, name, "") for name in _INSERTED):
        if len(text) > (most := limits.INSERTED_TEXT):
            raise DamagedError(f"a stage inserts {quoted(text)}, which is over {most} characters")


def _check_order(tokenizer: Tokenizer) -> None:
    by_id = decoders.WordEnds | decoders.Sentencepieces
    if any(isinstance(decoder, by_id) for decoder in tokenizer.decoders[1:]):
        raise DamagedError("a decoder that goes by ids is not its first")
    # If the first character becomes several chunks, `tokenizers` takes each of them for the start.
    after_a_cut = dropwhile(lambda step: not isinstance(step, Splitter), tokenizer.splits)
    if tokenizer.normalisers and any(map(only_at_start, after_a_cut)):
        raise unsupported("Metaspace with the scheme 'first' after a normaliser and a split")
    # A split on stand-ins can cut a character in two, which only bytes can cope with.
    on_bytes = [isinstance(step, Separator) and step.on_stand_ins for step in tokenizer.splits]
    if any(on_bytes) and (tokenizer.alphabet.unit != "bytes" or on_bytes != sorted(on_bytes)):
        raise unsupported("a stage after ByteLevel that needs whole characters")
