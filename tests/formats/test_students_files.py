"""A student's own tokenizer: from pairs of bytes, and from the pickles that CS336 has them save."""

import pickle
from collections import OrderedDict

import pytest

import bpe
from bpe.formats import registry

MERGES = [(b"l", b"o"), (b"lo", b"w"), (b" ", b"low")]
# The special token comes first, so every byte's id is one more than its value.
TOKENS = [b"<|endoftext|>", *(bytes([byte]) for byte in range(256)), b"lo", b"low", b" low"]
VOCABULARY = dict(enumerate(TOKENS))
TEXT, IDS = "slow low<|endoftext|>", [116, 258, 259, 0]


def test_merges_alone_are_numbered_after_the_bytes():
    assert bpe.from_merges(MERGES, specials=["<|endoftext|>"]).encode(TEXT) == [115, 257, 258, 259]


def test_a_vocabulary_keeps_the_students_ids():
    tokenizer = bpe.from_merges(MERGES, VOCABULARY, specials=["<|endoftext|>", "<pad>"])
    assert (tokenizer.encode(TEXT + "<pad>"), tokenizer.decode(IDS)) == ([*IDS, 260], TEXT)


def test_the_split_decides_what_can_merge():
    merges = [(b"a", b" ")]
    assert bpe.from_merges(merges).encode("a ") == [97, 32]
    assert bpe.from_merges(merges, split="none").encode("a ") == [256]


@pytest.mark.parametrize(
    ("merges", "vocabulary", "cause"),
    [
        ([("l", "o")], None, "bytes"),
        ([(b"l", b"o", b"w")], None, "b'w'"),
        ([(b"lo", b"w")], None, "b'lo'"),
        ([*MERGES, (b"e", b"r")], VOCABULARY, "b'er'"),
        (MERGES, TOKENS, "vocabulary"),
        ("l o", None, "'l o'"),
    ],
)
def test_merges_that_make_no_tokenizer_are_refused_with_the_cause(merges, vocabulary, cause):
    with pytest.raises(bpe.BPEError, match=cause):
        bpe.from_merges(merges, vocabulary)


SAVED = {
    "a tuple": {"tokenizer.pkl": (VOCABULARY, MERGES)},
    "the other order": {"bpe.pickle": [MERGES, OrderedDict(VOCABULARY)]},
    "a dictionary": {"tiny.pkl": {"vocab": VOCABULARY, "merges": MERGES}},
    "two files": {"owt_vocab.pkl": VOCABULARY, "owt_merges.pkl": MERGES},
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("protocol", [0, 2, 4, 5])
@pytest.mark.parametrize("form", SAVED)
def test_a_students_pickle_loads_once_the_split_is_given(form, protocol, tmp_path):
    files = {name: pickle.dumps(value, protocol) for name, value in SAVED[form].items()}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    with pytest.raises(registry.SplitNeededError):
        registry.read_uploads(files)
    for source in (tmp_path, *tmp_path.iterdir()):
        assert bpe.load(source, "gpt2").encode(TEXT) == IDS


def test_a_pickle_of_merges_without_their_ids_asks_for_the_vocabulary():
    with pytest.raises(bpe.BPEError, match="partner"):
        registry.read_uploads({"merges.pkl": pickle.dumps(MERGES)})


@pytest.mark.parametrize("other", [b"GGUF", pickle.dumps((VOCABULARY, MERGES))])
@pytest.mark.parametrize("first", [(VOCABULARY, MERGES), MERGES])
def test_no_upload_is_passed_over_as_if_it_were_a_partner(first, other):
    with pytest.raises(bpe.BPEError, match=r"a.pkl"):
        registry.read_uploads({"a.pkl": pickle.dumps(first), "b": other})
