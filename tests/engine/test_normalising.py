import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from bpe.engine.normalising import nfc_with_sources, to_nfc

# Marks of several classes, two that decompose, and some that are never reordered.
marks = st.text("\u0301\u0323\u0327\u0308\u0344\u0f73\u0f71\u034f\u09c7\u09be", min_size=30)


@given(st.lists(marks | st.sampled_from(["e", "ệ", " ", "🇫", "\u1100\u1161"])).map("".join))
def test_sorting_the_marks_first_does_not_change_nfc(text):
    assert to_nfc(text) == unicodedata.normalize("NFC", text)
    assert nfc_with_sources(text)[0] == unicodedata.normalize("NFC", text).encode()


def test_a_hundred_thousand_marks_are_put_in_order():
    expected = "\u1eb9" + "\u0323" * 49_999 + "\u0301" * 50_000  # e takes one dot below
    assert to_nfc("e" + "\u0301\u0323" * 50_000) == expected
