"""Lists of special tokens, as people type them."""

import pytest

from bpe.formats.typed_lists import read_specials


@pytest.mark.parametrize(
    "typed",
    [
        "<pad> [MASK]",
        "<pad>, [MASK]",
        "<pad>,[MASK],",
        " <pad> ;\r\n[MASK]\t<pad>",
        '["<pad>", "[MASK]"]',
        "('<pad>','[MASK]',)",
        "[<pad>, [MASK]]",
        "“<pad>”, ‘[MASK]’",
    ],
)
def test_every_way_to_list_special_tokens_gives_the_same_ones(typed):
    assert read_specials(typed) == ("<pad>", "[MASK]")


def test_a_separator_inside_brackets_or_quotes_is_part_of_the_token():
    assert read_specials(r"""[A],[B] <a,b> "," 'c d\n' it's""") == (
        ("[A]", "[B]", "<a,b>", ",", "c d\n", "it's")
    )
    assert read_specials("") == ()
