"""What the Encode page says about one text under one tokenizer, in the app and on the site."""

import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from bpe import limits
from bpe.display import labels, sentences
from bpe.display.sentences import counted
from bpe.engine.pipeline.text import text_of
from bpe.engine.tokenizer import Explanation, Tokenizer
from bpe.engine.work import Progress, effort, silent
from bpe.errors import BPEError

PURPOSE = "Type any text, and see the tokens and ids that a tokenizer turns it into."

_STRAY = re.compile("[\udc80-\udcff]")
_UNPRINTABLE = re.compile("[\udc80-\udcff\ufffd\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]")
# The escape sequences of ECMA-48 and ECMA-35. One C1 control can stand for ESC and a sign.
_TERMINAL_CODE = re.compile(
    r"""(?:\x1b\[|\x9b) [0-?]* [ -/]* [@-~]          # colours and cursor moves
      | (?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])        # titles, links and other strings,
        [^\x07\x1b\x90\x98\x9c-\x9f]* (?:\x07|\x1b\\|\x9c)  # up to their terminator
      | \x1b [ -/]* [0-~]                           # short codes, such as ESC 7 and ESC ( B
    """,
    re.VERBOSE,
)
_HIDDEN_KINDS = 40
_IDS_QUOTED = 12
_LONGEST_MATCHED = 200  # symbols in a chunk that longest match is tried on


class Summary(NamedTuple):
    """The figures and remarks that the Encode page shows for a text."""

    figures: dict[str, str]
    round_trip: str  # a sentence on what decoding gives back
    lossy: bool  # whether that sentence is a warning
    ids: str  # to copy


@effort(explanation=0.1)
def summarise(tokenizer: Tokenizer, explanation: Explanation) -> Summary:
    """Count a text's characters, bytes, chunks and tokens, and say what decoding gives back."""
    text, ids, layout = explanation.text, explanation.ids, explanation.layout
    size = len(text.encode())
    chunks = sum(n for i, n in Counter(layout.order).items() if layout.piece(i).role == "chunk")
    counts = {"character": len(text), "byte": size, "pre-token": chunks, "token": len(ids)}
    figures = {noun if count == 1 else f"{noun}s": f"{count:,}" for noun, count in counts.items()}
    figures["bytes per token"] = f"{size / len(ids):.2f}" if ids else "0"

    own, said = ids, "✓ Decoding these ids gives back exactly your text."
    if explanation.has_ends:
        own = ids[len(tokenizer.ends.start) : len(ids) - len(tokenizer.ends.end)]
        said = "✓ Without the start and end tokens, decoding gives back exactly your text."
    decoded = tokenizer.decode(own)
    if lossy := decoded not in (text, f"{text} "):
        place = next(n for n, (a, b) in enumerate(zip_longest(text, decoded), 1) if a != b)
        causes = "; ".join(_causes_of_loss(tokenizer, explanation, decoded))
        said = f"Decoding differs from your text from character {place:,}"
        said += f": {causes}." if causes else "."
    elif decoded != text:
        said = "✓ Decoding gives back your text, and a space that ends its last word."
    return Summary(figures, said, lossy, str(ids))


def _causes_of_loss(tokenizer: Tokenizer, explanation: Explanation, decoded: str) -> list[str]:
    """List the reasons why a text does not come back from its ids."""
    text, causes = explanation.text, []
    if changes := tokenizer.pretokenizer.changes(text, explanation.specials, space_marks=False):
        causes.append(f"the tokenizer {', then '.join(dict.fromkeys(changes))}")
    missing = [
        f"{letter:02X}" if isinstance(letter, int) else labels.label(letter, longest=20)
        for letter in tokenizer.alphabet.missing_letters(explanation.record.chunks)
    ]
    if missing:
        fate = "dropped" if tokenizer.unknown_id is None else "replaced by the unknown token"
        listed = ", ".join(missing[:8]) + (" …" if len(missing) > 8 else "")
        causes.append(
            f"the vocabulary lacks some {tokenizer.alphabet.unit} ({listed}), which are {fate}"
        )
    elif tokenizer.alphabet.count_unknown(explanation.ids):
        causes.append("a word that the tokens cannot spell is replaced by the unknown token")
    if tokenizer.pretokenizer.space_mark and tokenizer.pretokenizer.space_mark in text:
        causes.append(f"a typed {tokenizer.pretokenizer.space_mark} is taken for a space")
    drops = any(piece.role == "dropped" for piece in explanation.layout.pieces())
    if drops and not tokenizer.marks_words:
        causes.append("what separates the chunks is dropped")
    if tokenizer.alphabet.marker:
        causes.append("each end-of-word marker comes back as a space")
    if not causes and "".join(decoded.split()) == "".join(text.split()):
        causes.append("the tokens do not record the exact spacing")
    return causes


@effort(explanation=0.5)
def token_starts(explanation: Explanation) -> "array[int]":
    """Find the byte of the text at which each token starts."""
    return array("i", (start for start, _ in explanation.offsets))


class Decoded(NamedTuple):
    """The text of some ids."""

    text: str  # exactly, except that bytes which are not valid UTF-8 become U+FFFD
    shown: str  # with line ends, controls and such bytes made visible
    remark: str
    recut: str  # a sentence, if encoding the text gives other ids


@effort(ids=2)
def decode(tokenizer: Tokenizer, ids: Sequence[int], specials: bool = True) -> Decoded:
    """Decode ids for the screen, and say how many tokens and bytes they are."""
    if sum(len(tokenizer.token(id)) for id in tokenizer.checked_ids(ids)) > limits.TYPED_TEXT:
        most = limits.megabytes(limits.TYPED_TEXT)
        raise BPEError(f"These ids spell over {most}. Decode fewer, or use `bpe-lab decode`.")
    data = tokenizer.decode_bytes(ids)
    text = text_of(data)
    shown = _UNPRINTABLE.sub(
        lambda match: labels.label(match[0].encode(errors="surrogateescape")), text
    )
    remark = f"{counted(len(ids), 'token')}, {counted(len(data), 'byte')}."
    if "\n" in text:
        remark += " ↵ marks each line feed."
    if strays := len(_STRAY.findall(text)):
        remark += f" {counted(strays, 'byte')} not valid UTF-8, shown in hex as ⟨…⟩."
    recut = "" if strays else _recut(tokenizer, list(ids), specials)
    return Decoded(data.decode(errors="replace"), shown.replace("\n", "↵\n"), remark, recut)


def _recut(tokenizer: Tokenizer, ids: list[int], specials: bool) -> str:
    """Say what encoding the text of some ids gives, if that is not those ids."""
    start, end = list(tokenizer.ends.start), list(tokenizer.ends.end)
    start = start if ids[: len(start)] == start else []  # the ids may come with them, or without
    end = end if ids[-len(end) :] == end else []
    inner = ids[len(start) : len(ids) - len(end)]
    again = [*start, *tokenizer.encode(tokenizer.decode(inner), specials, add_ends=False), *end]
    if again == ids or not inner:
        return ""
    first = next(n for n, (a, b) in enumerate(zip_longest(ids, again)) if a != b)
    if len(again) <= _IDS_QUOTED:
        gives = f"Encoding that text gives {again}, not these ids."
    else:
        some = again[first : first + _IDS_QUOTED]
        gives = f"Encoding that text gives other ids from position {first + 1:,} on: {some}…"
    return f"{gives} Many lists of ids spell one text, and the encoder always takes the same one."


def hidden_row(character: str, count: int) -> dict[str, str | int]:
    """Describe a hidden character, for a row of a table."""
    return {
        "drawn as": labels.label(character),
        "code point": labels.code_point(character),
        "name": labels.name(character),
        "count": count,
        "UTF-8 bytes": labels.in_hex(character.encode()),
    }


class HiddenCosts(NamedTuple):
    """What a text's hidden characters cost in tokens: a table, and the sentences under it."""

    rows: list[dict[str, str | int]]
    sentences: list[str]


@effort(text=1)
def hidden_costs(
    tokenizer: Tokenizer, text: str, specials: bool, progress: Progress = silent
) -> HiddenCosts:
    """Find what each hidden character costs, by encoding the text again without it."""
    found, tokens = labels.hidden_in(text)[:_HIDDEN_KINDS], len(tokenizer.encode(text, specials))
    rows = []
    for done, character in enumerate(found):
        progress(done, len(found))
        plain = text.replace(character, " " if unicodedata.category(character) == "Zs" else "")
        costs = {
            "tokens for one alone": len(tokenizer.encode(character, add_ends=False)),
            "tokens saved without it": tokens - len(tokenizer.encode(plain, specials)),
        }
        rows.append(hidden_row(character, text.count(character)) | costs)

    def take(other: str) -> str:
        now, then = counted(tokens, "token"), len(tokenizer.encode(other, specials))
        return f"still take {now}" if then == tokens else f"take {then:,} instead of {now}"

    said = ["“Without it” removes them all; an unusual space becomes a plain one."]
    if not found:
        said = ["This text has no hidden characters, apart from plain spaces."]
    elif len(found) == _HIDDEN_KINDS:
        said.append(f"Only the first {_HIDDEN_KINDS} kinds are listed.")
    plain, codes = _TERMINAL_CODE.subn("", text)
    if codes:  # the table misses most of their cost, as only their ESC is hidden
        said.append(f"Without its {counted(codes, 'terminal code')}, the text would {take(plain)}.")
    if (normal := unicodedata.normalize("NFC", text)) == text:
        said.append("This text is already in NFC, so normalising would change nothing.")
    else:
        said.append(f"In NFC, which joins letters to their accents, it would {take(normal)}.")
    return HiddenCosts(rows, said)


@effort(explanation=0.1)
def longest_match_differences(
    tokenizer: Tokenizer, explanation: Explanation, most: int = 6
) -> list[tuple[list[int], list[int]]]:
    """Find chunks that taking the longest token would cut differently: (the model's, longest)."""
    record, differences = explanation.record, list[tuple[list[int], list[int]]]()
    if not sentences.words_for(tokenizer).method or tokenizer.alphabet.prefix:
        return differences
    for chunk in record.chunks[:2000]:
        symbols = tokenizer.alphabet.symbols(chunk) if len(chunk) <= _LONGEST_MATCHED else []
        if not symbols or tokenizer.alphabet.count_unknown(symbols):
            continue
        merged = record.ids(chunk, len(explanation.events))
        longest = merged if len(merged) == 1 else longest_match(tokenizer, symbols)
        if list(map(tokenizer.token, longest)) != list(map(tokenizer.token, merged)):
            differences.append((merged, longest))
            if len(differences) == most:
                break
    return differences


def longest_match(tokenizer: Tokenizer, symbols: Sequence[int]) -> list[int]:
    """Cut a chunk's symbols by always taking the longest token that fits, as BPE does not."""
    spellings, ids, start = [tokenizer.vocabulary[id] for id in symbols], [], 0
    while start < len(symbols):
        best, spelling = (symbols[start], start + 1), spellings[start]
        for end in range(start + 1, len(symbols)):
            spelling += spellings[end]
            if spelling in tokenizer.ordinary_ids:
                best = tokenizer.ordinary_ids[spelling], end + 1
        ids.append(best[0])
        start = best[1]
    return ids
