"""Texts and options that several test files draw from."""

import regex
from hypothesis import strategies as st

from bpe.engine.pipeline.splits import SPLIT_NAMES
from bpe.engine.training.ranking import TIE_RULES

FRAGMENTS = [
    *"aaabbc  \n\r\t_'é你😀AZ19.!/",
    *["ab", "aaaa", "'ll", "'S", "    ", "\n\n", "12345", "<s>", "<s", "<s>>", "e\u0301", "\x1c"],
    *["\x85", "\u00a0", "\u2028", "\x00", "\x04", "<|endoftext|>", "<mask>", "the ", "٣", "ǅ"],
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)
crowded = st.text("ab _", max_size=40)
tables = st.dictionaries((crowded | texts).filter(bool), st.integers(1, 9), max_size=6)
splits = st.sampled_from([*SPLIT_NAMES, regex.compile(r"[ab]+|\d"), regex.compile(r"\w*")])
specials = st.sampled_from([(), ("<s>",), ("<s>", "<s>>", "b_"), ("<unk>", "\n\n"), ("aa", "aab")])


@st.composite
def options(draw):
    marker = draw(st.sampled_from([None, None, "_", "</w>"]))
    return {
        "split": draw(splits),
        "alphabet": draw(st.sampled_from(["bytes", "characters"])),
        "end_of_word": marker,
        "attach_end": bool(marker) and draw(st.booleans()),
        "ties": draw(st.sampled_from(list(TIE_RULES))),
        "min_count": draw(st.sampled_from([1, 1, 2, 3])),
        "specials": draw(specials),
    }


CORPUS = (
    "The ferry left at 0645 with 1234567 crates, and the ferryman didn't count them.\n\n"
    "    for crate in crates:\r\n        total  += 1  # café, naïve, 你好\n"
) * 3 + "<|end|>The other ferry waited.<|end|>"
PROBES = [
    "",
    "The ferryman's 12345678901 crates    weren't there.\n\n\n  Then  ",
    "one<|end|> two\r\n\r\n\t你好 😀 # x \n ",
]


NMT = {"alphabet": "characters", "split": "whitespace", "end_of_word": "</w>", "attach_end": True}
FORMAT_OPTIONS = {"pair-table": {"split": "none"}, "subword-nmt": NMT}  # all that these can hold
