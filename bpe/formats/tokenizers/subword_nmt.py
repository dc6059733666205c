"""`subword-nmt`: a codes file. It has merges of characters, with `</w>` attached, and no ids.

fastBPE's codes are read too. They have no header, and each line ends with the merge's count.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from bpe.engine.models.alphabet import UNKNOWN_TOKEN, new_alphabet
from bpe.engine.models.bpe import MergeList
from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer, merge_tokenizer
from bpe.errors import quoted
from bpe.formats.notes import note
from bpe.formats.tokenizers import building, export, gpt2
from bpe.formats.tokenizers.reading import DamagedError, TokenizerFile

MARKER = "</w>"
_COUNTED_MERGE = re.compile(r" *[^ ]+ [^ ]+ ([0-9]{1,18}) *")


def matches(source: TokenizerFile) -> bool:
    """Say whether a file is a list of codes, from either tool."""
    if _is_fastbpe(source):
        return True
    return gpt2.lists_merges(source) and (source.first_line[0] == "#" or MARKER in source.text)


def _is_fastbpe(source: TokenizerFile) -> bool:
    """Tell counts, which never rise, from a third column of new ids, which do."""
    if not _COUNTED_MERGE.fullmatch(source.first_line):
        return False
    found = [_COUNTED_MERGE.fullmatch(line) for _, line in source.lines()[:100]]
    counts = [int(match[1]) for match in found if match]
    is_marked = MARKER in source.text or "codes" in source.name.lower()
    return is_marked and counts == sorted(counts, reverse=True)


def read(source: TokenizerFile) -> Tokenizer:
    """Read a codes file. Its characters and merges are numbered as in training."""
    has_counts = _is_fastbpe(source)
    if not has_counts and source.first_line.split() != ["#version:", "0.2"]:
        raise DamagedError("it does not start with '#version: 0.2', the only version that is read")
    rows = source.rows(3 if has_counts else 2)
    if not source.has_final_newline:
        note(
            f"The last line of {quoted(source.name)} has no line end. "
            "If the file was cut short, its last merges are missing."
        )
    return _tokenizer((left, right) for left, right, *_ in rows)


def _tokenizer(listed: Iterable[tuple[str, str]]) -> Tokenizer:
    pairs = dict.fromkeys(listed)
    letters = [left + right.removesuffix(MARKER) for left, right in pairs]
    alphabet = new_alphabet("characters", letters, MARKER, attach=True)
    ids = {token: id for id, token in alphabet.tokens().items()}
    merges = []
    for pair in pairs:
        left, right = (name.encode() for name in pair)
        if left not in ids or right not in ids:
            raise DamagedError(
                f"the merge {quoted(' '.join(pair))} uses an unknown token, "
                "so the file is cut short or out of order"
            )
        merges.append((ids[left], ids[right], ids.setdefault(left + right, len(ids))))
    tokens = building.by_id(enumerate([*ids, UNKNOWN_TOKEN.encode()]))
    alphabet = replace(alphabet, missing=len(ids))
    return merge_tokenizer(tokens, (), as_split("whitespace"), MergeList(alphabet, tuple(merges)))


def write(tokenizer: Tokenizer) -> list[bytes]:
    """Write the merges as subword-nmt's codes."""
    alphabet = tokenizer.alphabet
    if alphabet.unit != "characters" or not alphabet.marker or alphabet.marker_id is not None:
        raise export.UnfitError("it holds merges of characters with an attached end-of-word marker")
    if tokenizer.pretokenizer.only_split != as_split("whitespace"):
        raise export.UnfitError("it splits at whitespace, and this tokenizer does not")
    if alphabet.prefix:
        raise export.UnfitError(f"it has no prefix such as {quoted(alphabet.prefix)}")
    names = {id: token.decode(errors="replace") for id, token in tokenizer.vocabulary.items()}
    letters = {id: names[id].removesuffix(alphabet.marker) for id in tokenizer.model.word_ends}
    if any(MARKER in name for name in (names | letters).values()):
        raise export.UnfitError(f"it cannot tell {MARKER} in a token from its own marker")
    names |= {id: name + MARKER for id, name in letters.items()}
    pairs = [(names[left], names[right]) for left, right, _ in export.plain_merges(tokenizer)]
    if any(space in left + right for left, right in pairs for space in " \r\n"):
        raise export.UnfitError("its tokens cannot hold spaces or line ends")
    note(
        "subword-nmt splits only at plain spaces and line ends, so text with tabs or no-break "
        "spaces is cut differently there."
    )
    if replace(_tokenizer(pairs).alphabet, marker=alphabet.marker) != alphabet:
        note(
            "The file holds no ids, and omits characters that are in no merge, "
            "so ids change on loading."
        )
    return [export.text_file(["#version: 0.2", *map(" ".join, pairs)])]
