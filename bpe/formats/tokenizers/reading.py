"""What the readers of all formats share: the file being loaded, and checks on its values."""

import base64
import json
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from bpe.engine.pipeline.splits import SPLIT_NAMES, Split
from bpe.errors import BPEError, quoted
from bpe.formats import files

T = TypeVar("T")
Json = dict[str, Any]
HIGHEST_ID = 10**9

# The files that transformers keeps beside a tokenizer of any format.
TOKENIZER_JSON = "tokenizer.json"
SETTINGS = "tokenizer_config.json"
MODEL_SETTINGS = "config.json"
ADDED_TOKENS = "added_tokens.json"
TOKEN_NAMES = "special_tokens_map.json"
CHAT_TEMPLATE = "chat_template.jinja"
CHAT_JSON = "chat_template.json"
NAMED_TEMPLATES = {name: f"additional_chat_templates/{name}.jinja" for name in ("tool_use", "rag")}
TOKENIZER_SETTINGS = (SETTINGS, ADDED_TOKENS, TOKEN_NAMES, CHAT_JSON)
COMPANIONS = (*TOKENIZER_SETTINGS, MODEL_SETTINGS, CHAT_TEMPLATE, *NAMED_TEMPLATES.values())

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
    beside: Callable[[str], bytes | None] = lambda name: None  # the content of a neighbouring file
    in_folder: bool = False  # whether a model's whole folder was asked for, and not this file alone
    split: Split | None = None  # what the caller gave, for a format that holds none

    @cached_property
    def text(self) -> str:
        """The content as text."""
        return files.decode(self.data, self.name)

    @cached_property
    def first_line(self) -> str:
        """The first line that is not blank, by which most formats are recognised."""
        return self.text[:5000].lstrip().partition("\n")[0].strip()

    @cached_property
    def json(self) -> Json:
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

    def lines(self) -> list[tuple[int, str]]:
        """List the lines that are not blank, each with its number."""
        numbered = enumerate(files.lines(self.text), 1)
        return [(number, line) for number, line in numbered if line.strip(" \t")]

    def rows(self, count: int) -> list[list[str]]:
        """Cut each line at its spaces. Only the first can be a comment, as # can be merged."""
        lines = self.lines()[1:] if self.first_line.startswith("#version") else self.lines()
        at = "it seems cut short or damaged: line"
        return [expect_items(line.strip(" ").split(" "), count, f"{at} {n}") for n, line in lines]

    @property
    def has_final_newline(self) -> bool:
        """Whether the last line has its line end, the only sign that a text file is whole."""
        return self.text.rstrip(" \t").endswith("\n")

    def find(self, name: str) -> "TokenizerFile | None":
        """Open a file that lies beside this one."""
        data = self.beside(name)
        return None if data is None else TokenizerFile(name, data)

    def partner(self, names: Sequence[str]) -> "TokenizerFile":
        """Open the other file of a format that has two, under the first name that it has."""
        for other in filter(None, map(self.find, names)):
            return other
        raise DamagedError(f"its partner, {quoted(names[0])}, is missing")

    def among(self, others: Mapping[str, bytes | None]) -> "TokenizerFile":
        """Put some files beside this one, in place of any of the same names."""
        return replace(self, beside=lambda n: others[n] if n in others else self.beside(n))

    def given_split(self, what: str) -> Split:
        """Return the split that the caller gave, or ask for it. `what` names the kind of file."""
        if self.split is None:
            raise SplitNeededError(
                f"{what} does not say how text is cut into chunks, so its split must be given: "
                f"{', '.join(SPLIT_NAMES)}, or a pattern."
            )
        return self.split


def partner_names(name: str, endings: Mapping[str, str]) -> list[str]:
    """List what the other file of a pair may be called, given the endings that go together.

    The first name is the one that we write. A first file with no usual ending has a partner whose
    name is its own and ".vocab.json".

    >>> [partner_names(name, {"merges.txt": "vocab.json"}) for name in ("my-merges.txt", "a.bpe")]
    [['my-vocab.json'], ['a.bpe.vocab.json']]
    >>> partner_names("a.txt.vocab.json", {"merges.txt": "vocab.json"})
    ['a.txt.merges.txt', 'a.txt']
    """
    for this, other in [*endings.items(), *((second, first) for first, second in endings.items())]:
        if name.lower().endswith(this):
            stem = name.removesuffix(".vocab.json")
            return [name[: -len(this)] + other, *([stem] if stem not in (name, "") else [])]
    return [f"{name}.vocab.json"]


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    """Build a JSON object, refusing a repeated key, of which `json` would keep only the last."""
    unique = dict(pairs)
    if len(unique) < len(pairs):
        [(repeat, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise DamagedError(f"it has a duplicate entry for {quoted(repeat)}")
    return unique


def expect(value: object, kind: type[T], what: str) -> T:
    """Return a value from a JSON file if it is of the right type. `what` names it in the error."""
    if type(value) is not kind:
        raise DamagedError(f"{what} should be {_KINDS[kind]}, not {quoted(value)}")
    return value


def field(entry: Json, key: str, kind: type[T], default: T | None = None) -> T:
    """Return a field of a JSON object if it is of the right type. Null stands for the default."""
    owner = f" of {quoted(entry['type'])}" if isinstance(entry.get("type"), str) else ""
    return expect(default if entry.get(key) is None else entry[key], kind, f"the {key}{owner}")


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


def unsupported(what: str) -> DamagedError:
    """Make the error that refuses a rule by name. None is ever approximated."""
    return DamagedError(f"it has {what}, which is not supported")
