"""`pickle`: merges and a vocabulary, as students save them. It is only read.

Stanford's CS336 has pairs of bytes, [(b"t", b"h")], with {id: bytes}: as a tuple, as a dictionary
of "vocab" and "merges", or in two files. minbpe's exercise has a table of ids, {(116, 104): 256}.

A pickle is a program. So the standard loader gets one only after its instructions have been
looked through, and it can call nothing but the few harmless functions here.
"""

import io
import pickle
import pickletools
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from bpe import limits
from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import quoted
from bpe.formats.tokenizers import building
from bpe.formats.tokenizers.reading import DamagedError, TokenizerFile, expect_id

_START = re.compile(rb"\x80|\(+[dl]p[0-9]|\(*[\]}]q[\0\1]")  # protocols 2 and later, 0, and 1
_FAULTS = (
    *(pickle.PickleError, EOFError, OverflowError),
    *(ValueError, LookupError, TypeError, AttributeError),
)


def is_pickle(data: bytes) -> bool:
    """Tell whether some bytes begin as a pickle does."""
    return bool(_START.match(data)) or (data[:1] == b"c" and data[-2:] == b"R.")


def matches(source: TokenizerFile) -> bool:
    """Say whether a file is a pickle."""
    return is_pickle(source.data)


def partners(name: str) -> list[str]:
    """List the names that the other file may have, if merges and vocabulary were saved apart.

    >>> partners("stories_vocab.pkl")
    ['stories_merges.pkl', 'stories_merge.pkl']
    """
    others = ("vocab", "vocabulary") if "merge" in name.lower() else ("merges", "merge")
    names = (re.sub(r"(?i)merges?|vocab(ulary)?", other, name) for other in others)
    return [other for other in names if other != name] or ["merges.pkl", "vocab.pkl"]


def read(source: TokenizerFile) -> Tokenizer:
    """Read the merges and the vocabulary, from one file or two."""
    found = _tables(source)
    if len(found) < 2 and not isinstance(found.get("merges"), dict):
        lacking = "vocab" if "merges" in found else "merges"
        other = next(filter(None, map(source.find, partners(source.name))), None)
        rest = _tables(other) if other and matches(other) else {}
        if rest.keys() != {lacking}:
            raise DamagedError(f"its partner, the pickle with the {lacking}, is missing")
        found |= rest
    merges, vocabulary = found["merges"], found.get("vocab")
    if not isinstance(merges, dict):
        split = source.given_split("A pickle of merges")
        return building.from_pairs(merges, vocabulary, split, specials=None)
    pairs = {expect_id(id): pair for pair, id in merges.items()}
    if len(pairs) < len(merges):
        raise DamagedError("two of its merges have a duplicate id")
    tokenizer = building.from_ids(pairs, as_split("none"))
    if vocabulary not in (None, tokenizer.vocabulary):
        raise DamagedError("its vocabulary is not the one that its merges make")
    return tokenizer


def _tables(source: TokenizerFile) -> dict[str, Any]:
    """Find the merges and the vocabulary in a file, by their names or else by their shapes."""
    values = plain_values(source.data)
    first = values[0]
    if isinstance(first, dict) and "merges" in first:
        vocabulary = first.get("vocab", first.get("vocabulary"))
        return {"merges": first["merges"]} | ({} if vocabulary is None else {"vocab": vocabulary})
    if isinstance(first, tuple | list) and any(isinstance(item, dict) for item in first[:2]):
        values = list(first)
    tables: dict[str, Any] = {}
    for value in values:
        is_vocabulary = isinstance(value, dict) and not isinstance(next(iter(value), 0), tuple)
        kind = "vocab" if is_vocabulary else "merges"
        if kind in tables or not isinstance(value, dict | list | tuple):
            raise DamagedError(f"it holds more than a vocabulary and merges: {quoted(value)}")
        tables[kind] = value
    return tables


def plain_values(data: bytes) -> list[object]:
    """Read each value that was pickled into a file, if it is plain data.

    >>> plain_values(pickle.dumps([(b"a", b"b")], 2) + pickle.dumps({256: b"ab"}))
    [[(b'a', b'b')], {256: b'ab'}]
    """
    file, scan, values = io.BytesIO(data), _Scan(len(data)), list[object]()
    try:
        while not values or data[file.tell() : file.tell() + 1] == b"\x80":
            start = file.tell()
            for instruction, argument, _ in pickletools.genops(file):
                scan.follow(instruction, argument)
            values.append(_PlainUnpickler(io.BytesIO(data[start : file.tell()])).load())
    except _FAULTS:
        raise DamagedError("the pickle is cut short or damaged") from None
    return values


def _dictionary(content: object = None) -> dict[object, object]:
    return content if isinstance(content, dict) else {}


# What stands in for the only functions that a pickle may name. Old protocols spell bytes as text.
_HARMLESS: dict[str, Callable[..., object]] = {
    "encode": lambda text, encoding: str.encode(text, "latin-1"),
    "bytes": lambda: b"",
    **dict.fromkeys(("OrderedDict", "defaultdict", "Counter", "int", "long"), _dictionary),
}


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name not in _HARMLESS:
            raise DamagedError(
                f"the pickle names a global, {quoted(name)}, which could run code. "
                "Pickle only the vocabulary and the merges"
            )
        return _HARMLESS[name]


class _Value(NamedTuple):
    """What the scan knows of a value."""

    size: float  # with all that is inside it. A list or a dictionary can grow, so has no bound
    depth: int


_REFUSED = re.compile(r"BUILD|INST|OBJ|NEWOBJ.*|EXT\d|.*PERSID|.*_BUFFER|LONG4|DUP|POP.*")
_DEEPEST = 20


class _Scan:
    """Follows a pickle's stack without building anything, to refuse one that would cost too much.

    A few bytes can use one value again and again, or nest tuples until hashing them crashes Python.
    """

    def __init__(self, length: int) -> None:
        self.stack: list[_Value] = []
        self.marks: list[int] = []  # places in the stack where a run of items begins
        self.memo: dict[int, _Value] = {}  # values that later instructions may use again
        self.reuse_left: float = 4 * limits.VOCABULARY_BYTES
        # A table takes one byte in the file, and seventy in memory. Real data has four for each.
        self.tables_left = min(length // 4 + 1000, limits.PICKLED_VALUES)

    def follow(self, instruction: pickletools.OpcodeInfo, argument: Any) -> None:
        """Account for one instruction."""
        name, stack = instruction.name, self.stack
        if name == "MARK":
            self.marks.append(len(stack))
        elif name.endswith("PUT") or name == "MEMOIZE":
            place = len(self.memo) if argument is None else argument
            _require(place <= len(self.memo) < limits.PICKLED_VALUES, "many values")
            self.memo[place] = stack[-1]
        elif name.endswith("GET"):
            stack.append(self.memo[argument])
            self.reuse_left -= stack[-1].size
            _require(self.reuse_left > 0, "values that are used many times over")
        elif name == "STOP":
            self.memo.clear()
        elif instruction.stack_after:
            _require(not _REFUSED.fullmatch(name), name)
            stack.append(self._made(instruction, argument))
        else:
            _require(name in ("PROTO", "FRAME"), name)
        _require(len(stack) + len(self.marks) < limits.LIBRARY.merges + 1000, "many values")

    def _made(self, instruction: pickletools.OpcodeInfo, argument: Any) -> _Value:
        """Take an instruction's items off the stack, and describe what it makes of them."""
        taken, kind = instruction.stack_before, instruction.stack_after[0].name
        start = len(self.stack) - len(taken)
        if pickletools.markobject in taken:
            start = self.marks.pop() - taken.index(pickletools.markobject)
        items = self.stack[start:]
        del self.stack[start:]
        size = 1 + sum(item.size for item in items)
        size += len(argument) if isinstance(argument, str | bytes | bytearray) else 0
        depths = [item.depth + 1 for item in items]
        if instruction.name.startswith(("APPEND", "SETITEM", "ADDITEMS")):
            depths[0] -= 1  # the first item is the table that is being filled
        elif kind in ("list", "dict", "set", "frozenset", "tuple") or instruction.name == "REDUCE":
            self.tables_left -= 1
        _require(self.tables_left > 0, "many tables")
        _require(max(depths, default=0) < _DEEPEST, "tables nested deeply")
        can_grow = kind in ("list", "dict", "set")
        return _Value(float("inf") if can_grow else size, max(depths, default=0))


def _require(is_plain: bool, what: str) -> None:
    if not is_plain:
        raise DamagedError(f"the pickle holds more than a table of merges ({what})")
