"""Reading lists of token ids and of special tokens, as people type and paste them."""

import re

from bpe.engine.pipeline.specials import special_names
from bpe.errors import BPEError, quoted
from bpe.formats.files import unescape
from bpe.formats.tables import without_fence

# What programs print around a list of ids.
_WRAPPING = re.compile(
    r"""
      \b(?:shape|size)=\([^)]{0,100}\)
    | \b(?:dtype|device)=[\w.:'"]+
    | \b(?:np|numpy)\.u?int\d+(?=\()
    | \b(?:[a-z]+\.)?(?:tensor|array)(?::|(?=\())
    | \bnumpy=
    | \A\s*[a-z_]\w*\s*[=:]
    | \A\s*<|>\s*\Z
    """,
    re.VERBOSE | re.IGNORECASE,
)
_FIELD = re.compile(
    r"""["'](?:data|ids|input_ids|token_ids|tokens)["']\s*+:[^\[]{0,30}"""
    r"(\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\])"  # a list, or a batch of lists
)
_IN_BRACKETS = re.compile(r"""\s*[\[({]\s*(["'“‘<\[].*)[\])}]\s*""", re.DOTALL)
_SPECIAL = re.compile(
    r"""
      (?: "((?:\\.|[^"\\])+)" | '((?:\\.|[^'\\])+)' | [“‘]([^”’]+)[”’] ) (?![^\s,;])  # in quotes
    | ( (?: <[^<>\s]*> | \[[^\[\]\s]*\] | [^\s,;] )+ )  # a comma in <…> or […] is part of the name
    """,
    re.VERBOSE,
)


def read_ids(text: str) -> list[int]:
    """Read a list of ids, without the brackets and labels that a program printed round it.

    >>> read_ids("tensor([[15496,  11]], device='cuda:0')"), read_ids('{"data": [1, 2]}')
    ([15496, 11], [1, 2])
    """
    text = without_fence(text)
    if text.count("[") != text.count("]"):
        raise BPEError("A bracket in this list of ids has no partner. Is the list cut short?")
    if field := _FIELD.search(text):
        text = field[1]
    ids = []
    words = re.findall(r"""[^\s,;\[\](){}"']+""", _WRAPPING.sub(" ", text))
    for position, word in enumerate(words, 1):
        if word in ("...", "…"):
            raise BPEError("This list was shortened with '...'. Print all of it, with .tolist().")
        if not re.fullmatch(r"-?[0-9]{1,18}(\.0?)?", word):
            raise BPEError(
                f"{quoted(word)}, at position {position}, is not an id. "
                "Give whole numbers, separated by commas or spaces."
            )
        ids.append(int(word.partition(".")[0]))
    return ids


def read_specials(text: str) -> tuple[str, ...]:
    """Read special tokens between spaces, commas or semicolons. In quotes, one may hold those.

    >>> read_specials("<pad>, <mask>"), read_specials('["[CLS]", "my token"]')
    (('<pad>', '<mask>'), ('[CLS]', 'my token'))
    """
    if whole_list := _IN_BRACKETS.fullmatch(text):
        text = whole_list[1]
    return special_names(
        bare or unescape("".join(in_quotes)).decode(errors="replace")
        for *in_quotes, bare in _SPECIAL.findall(text)
    )
