"""What the readers of all formats share: the file being loaded, and checks on its values."""

import base64
import json
import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from bpe import limits
from bpe.engine.models.alphabet import GPT2_STAND_INS, Alphabet, new_alphabet
from bpe.engine.models.bpe import Merge, MergeList
from bpe.engine.pipeline import decoders, normalisers
from bpe.engine.pipeline.normal_forms import CharacterMap
from bpe.engine.pipeline.patterns import Budget, checked_pattern
from bpe.engine.pipeline.specials import Special, special_names
from bpe.engine.pipeline.splits import SPLIT_NAMES, Separator, Split, Splitter
from bpe.engine.tokenizer import Tokenizer, merge_tokenizer
from bpe.errors import BPEError, quoted
from bpe.formats import files

T = TypeVar("T")
Json = dict[str, Any]
HIGHEST_ID = 10**9

# The files that transformers keeps beside a tokenizer of any format.
SETTINGS = "tokenizer_config.json"
MODEL_SETTINGS = "config.json"
ADDED_TOKENS = "added_tokens.json"
TOKEN_NAMES = "special_tokens_map.json"
CHAT_TEMPLATE = "chat_template.jinja"
CHAT_JSON = "chat_template.json"
NAMED_TEMPLATES = {name: f"additional_chat_templates/{name}.jinja" for name in ("tool_use", "rag")}
COMPANIONS = (
    *(SETTINGS, MODEL_SETTINGS, ADDED_TOKENS, TOKEN_NAMES),
    *(CHAT_TEMPLATE, CHAT_JSON, *NAMED_TEMPLATES.values()),
)

BRACKETED = re.compile(r"<.+>|\[.+\]")  # the look of a special token, where no file lists them
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")  # in JSON, half of a character
_KINDS = {dict: "an object", list: "a list", str: "text", int: "a whole number", bool: "a boolean"}


class DamagedError(BPEError):
    """A fault in a file. The message is a clause, to which the reader adds the file's name."""


class SplitNeededError(BPEError):
    """A file does not say how text is cut into chunks, and the caller did not say either."""


@dataclass(frozen=True)
class TokenizerFile:
    """The content of a file that is being loaded, and a way to the files that go with it."""

    name: str
    data: bytes
    find: Callable[[str], "TokenizerFile | None"] = lambda name: None  # a file that lies beside it
    in_folder: bool = False  # whether a model's whole folder was asked for, and not this file alone

    @cached_property
    def text(self) -> str:
        """The content as text."""
        return files.decode(self.data, self.name)

    @cached_property
    def first_line(self) -> str:
        """The first line that is not blank, by which most formats are recognised."""
        return self.text[:5000].lstrip().partition("\n")[0].strip()

    @cached_property
    def json(self) -> dict[str, Any]:
        """The file as a JSON object; empty if it does not start like one."""
        if not self.first_line.startswith("{"):
            return {}
        try:
            # Settings are edited by hand, and of a repeated key transformers takes the last.
            as_object = dict if self.name in COMPANIONS else _without_repeats
            document: Json = json.loads(self.text, object_pairs_hook=as_object)
            if _SURROGATE.search(self.text):  # a half that stands alone is not text
                json.dumps(document, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            raise DamagedError(f"its JSON is cut short or damaged ({error})") from None
        return document

    def beside(self, names: Sequence[str]) -> "TokenizerFile":
        """Find the other file of a format that has two, under the first name that it has."""
        for name in names:
            if other := self.find(name):
                return other
        raise DamagedError(f"its partner, {quoted(names[0])}, is missing")

    def lines(self) -> list[tuple[int, str]]:
        """List the lines that are not blank, each with its number."""
        numbered = enumerate(files.lines(self.text), 1)
        return [(number, line) for number, line in numbered if line.strip(" \t")]

    @property
    def has_final_newline(self) -> bool:
        """Whether the last line has its line end, the only sign that a text file is whole."""
        return self.text.rstrip(" \t").endswith("\n")


def given_split(split: Split | None, what: str) -> Split:
    """Return the split that the caller gave for a file that holds none, or ask for it."""
    if split is None:
        raise SplitNeededError(
            f"{what} does not say how text is cut into chunks, so its split must be given: "
            f"{', '.join(SPLIT_NAMES)}, or a pattern."
        )
    return split


def partner_names(name: str, endings: Mapping[str, str]) -> list[str]:
    """List what the other file of a pair may be called, given the endings that go together.

    A first file with no usual ending has a partner whose name is its own and ".vocab.json".

    >>> partner_names("a.txt.vocab.json", {"merges.txt": "vocab.json"})
    ['a.txt.merges.txt', 'a.txt']
    """
    for this, other in [*endings.items(), *((second, first) for first, second in endings.items())]:
        if name.lower().endswith(this):
            stem = name.removesuffix(".vocab.json")
            return [name[: -len(this)] + other, *([stem] if stem not in (name, "") else [])]
    return [f"{name}.vocab.json"]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, refusing a repeated key, of which `json` would keep only the last."""
    unique = dict(pairs)
    if len(unique) < len(pairs):
        first = {key: place for place, (key, _) in reversed(list(enumerate(pairs)))}
        repeat = next(key for place, (key, _) in enumerate(pairs) if first[key] != place)
        raise DamagedError(f"it has a duplicate entry for {quoted(repeat)}")
    return unique


def expect(value: object, kind: type[T], what: str) -> T:
    """Return a value from a JSON file if it is of the right type. `what` names it in the error."""
    if type(value) is not kind:
        raise DamagedError(
            f"{what} should be {_KINDS.get(kind, kind.__name__)}, not {quoted(value)}"
        )
    return value


def expect_id(value: object) -> int:
    """Read a token id, which may be given as a number or as a string of digits."""
    if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 12:
        value = int(value)
    if type(value) is not int or not 0 <= value <= HIGHEST_ID:
        raise DamagedError(f"{quoted(value)} is not a token id")
    return value


def expect_items(value: object, count: int, what: str) -> list[Any]:
    """Return a list from a file if it has exactly `count` items. `what` names it in the error."""
    if not isinstance(value, list | tuple) or len(value) != count:
        raise DamagedError(f"{what} should have {count} parts, not {quoted(value)}")
    return list(value)


def from_base64(value: object) -> bytes:
    """Read bytes that a file gives in base64."""
    try:
        return base64.b64decode(expect(value, str, "a token"), validate=True)
    except ValueError:
        raise DamagedError(f"{quoted(value)} is not base64") from None


def by_id(entries: Iterable[tuple[int, bytes]], allow_empty: bool = False) -> dict[int, bytes]:
    """Collect a vocabulary, refusing duplicate ids, empty tokens and too many bytes."""
    tokens: dict[int, bytes] = {}
    for id, token in entries:
        if id in tokens:
            raise DamagedError(f"it has a duplicate id, {id}")
        if not token and not allow_empty:
            raise DamagedError(f"token {id} is empty")
        tokens[id] = token
    check_size(sum(map(len, tokens.values())))
    return tokens


def check_size(size: int) -> None:
    """Refuse a vocabulary whose tokens add up to this many bytes, if that is over the limit."""
    if size > limits.VOCABULARY_BYTES:
        raise DamagedError(
            f"its tokens add up to more than {limits.megabytes(limits.VOCABULARY_BYTES)}, "
            "the limit for a vocabulary"
        )


def check_unmade(names: Iterable[str], known: Container[str]) -> None:
    """Refuse a token that no merge makes if it is two tokens joined, and looks like no special."""
    for name in names:
        cuts = () if BRACKETED.fullmatch(name) else range(1, min(len(name), 200))
        if any(name[:cut] in known and name[cut:] in known for cut in cuts):
            raise DamagedError(f"no merge makes {quoted(name)}, so the merges seem cut short")


def spell_merges(
    known: Mapping[int, bytes], merges: Iterable[Merge], prefix: str = ""
) -> dict[int, bytes]:
    """Add the token of each merge in turn. Sizes are checked first: 40 doublings are a terabyte."""
    tokens, size = dict(known), sum(map(len, known.values()))
    merges = list(merges)
    skipped = len(prefix.encode())  # a merge drops the ## of its right half
    for left, right, id in merges:
        for parent in (left, right):
            if parent not in tokens and any(parent == made for _, _, made in merges):
                raise DamagedError(
                    f"token {id} is made from token {parent}, which is not made before it: "
                    "the merges form a cycle or are out of order"
                )
            if parent not in tokens:
                raise DamagedError(f"token {id} is made from an unknown token, {parent}")
        ending = tokens[right][skipped:] if skipped else tokens[right]
        if id not in tokens:
            size += len(tokens[left]) + len(ending)
            check_size(size)
            tokens[id] = tokens[left] + ending
        elif not _spells(tokens[id], tokens[left], ending):  # two merges may make one token
            raise DamagedError(f"it has a duplicate id, {id}")
    return tokens


def _spells(token: bytes, left: bytes, right: bytes) -> bool:
    return len(token) == len(left) + len(right) and token == left + right


def with_special_tokens(
    tokens: Mapping[int, bytes], specials: Iterable[Special]
) -> dict[int, bytes]:
    """Add special tokens to a vocabulary. One may share its id with the token of the same name."""
    specials, vocabulary = list(specials), dict(tokens)
    if len(special_names(special.text for special in specials)) < len(specials):
        raise DamagedError("it lists a special token twice")
    for special in specials:
        token = vocabulary.setdefault(special.id, special.text.encode())
        in_stand_ins = token.decode("latin-1").translate(GPT2_STAND_INS)
        if token != special.text.encode() and in_stand_ins != special.text:
            raise DamagedError(f"it has a duplicate id, {special.id}")
    check_size(sum(map(len, vocabulary.values())))
    return vocabulary


def whole_chunk_ids(
    tokens: Mapping[int, bytes], specials: Iterable[Special], alphabet: Alphabet
) -> dict[bytes, int]:
    """List the tokens that a chunk is looked up among before merging: all but the special ones."""
    reserved = {special.id for special in specials} - set(alphabet.ids.values())
    return {token: id for id, token in tokens.items() if id not in reserved}


def byte_alphabet(tokens: Mapping[int, bytes]) -> Alphabet:
    """Make an alphabet of a vocabulary's single bytes, with the ids that they have there."""
    return Alphabet("bytes", {token[0]: id for id, token in tokens.items() if len(token) == 1})


def over_bytes(
    merges: Iterable[Merge], split: Split, specials: Iterable[Special] = ()
) -> Tokenizer:
    """Build a tokenizer from its merges, where each byte's id is its value."""
    alphabet, merges, specials = new_alphabet("bytes"), tuple(merges), tuple(specials)
    tokens = with_special_tokens(spell_merges(alphabet.tokens(), merges), specials)
    return merge_tokenizer(tokens, specials, split, MergeList(alphabet, merges))


# Checks on a tokenizer that a file has described stage by stage


def checked(tokenizer: Tokenizer) -> Tokenizer:
    """Return the tokenizer if its stages fit together and keep within the limits."""
    stages = [*tokenizer.normalisers, *tokenizer.splits, *tokenizer.decoders]
    if len(stages) > limits.STAGES:
        raise DamagedError(f"it has over {limits.STAGES} stages")
    for stage in stages:
        _check_stage(stage)
    _check_order(tokenizer)
    used = {*tokenizer.ends.around([]), tokenizer.unknown_id} - {None}
    if not used <= tokenizer.vocabulary.keys():
        raise DamagedError("its unknown, start or end token is not in its vocabulary")
    if len(tokenizer.ends.around([])) > limits.STAGES:
        raise DamagedError(f"it has over {limits.STAGES} start and end tokens")
    if tokenizer.family in ("WordPiece", "Unigram"):
        longest = max(tokenizer.vocabulary.values(), key=len)
        if len(longest) > 4 * limits.SPECIAL_LENGTH:
            raise DamagedError(f"its token {quoted(longest)} is too long to search a text for")
    # Unigram keeps every beginning of every token, so its memory grows with their lengths squared.
    is_unigram = tokenizer.family == "Unigram"
    if (
        is_unigram
        and sum(len(t) ** 2 for t in tokenizer.vocabulary.values()) > limits.UNIGRAM_TABLE
    ):
        raise DamagedError("it has too many long tokens to search a text for")
    return tokenizer


def _check_stage(stage: object) -> None:
    match stage:
        case decoders.ReplaceInTokens(replacement):
            _check_stage(replacement)
        case normalisers.Replace(old, new):
            if not old:
                raise DamagedError("one of its stages replaces the empty text")
            _check_inserted(new)
        case normalisers.ReplacePattern(pattern, new):
            checked_pattern(pattern)
            _check_inserted(new)
        case normalisers.Prepend(text) | decoders.Join(text):
            _check_inserted(text)
        case decoders.SentencePieces(unknown_text=text):
            _check_inserted(text)
        case Separator(pattern):
            checked_pattern(pattern)
        case CharacterMap():
            stage.apply("é", Budget(1))  # a table that is cut short says so now


def _check_inserted(text: str) -> None:
    if len(text) > limits.INSERTED_TEXT:
        raise DamagedError(
            f"one of its stages inserts {quoted(text)}, "
            f"which is over {limits.INSERTED_TEXT} characters"
        )


def _check_order(tokenizer: Tokenizer) -> None:
    by_id = decoders.WordEnds | decoders.SentencePieces
    if any(isinstance(decoder, by_id) for decoder in tokenizer.decoders[1:]):
        raise DamagedError("a decoder that goes by ids is not its first")
    # If the first character becomes several chunks, `tokenizers` takes each of them for the start.
    has_cut = False
    for step in tokenizer.splits if tokenizer.normalisers else ():
        has_cut = has_cut or isinstance(step, Splitter)
        if has_cut and isinstance(step, normalisers.Prepend) and step.only_at_start:
            raise DamagedError(
                "it has Metaspace with the scheme 'first' after a normaliser and a split, "
                "which is not supported"
            )
    # A split on stand-ins can cut a character in two, which only bytes can cope with.
    on_bytes = [isinstance(step, Separator) and step.on_stand_ins for step in tokenizer.splits]
    if any(on_bytes) and (tokenizer.alphabet.unit != "bytes" or on_bytes != sorted(on_bytes)):
        raise DamagedError("it has a stage after ByteLevel that is not supported there")
