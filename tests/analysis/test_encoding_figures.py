import re
from collections import Counter
from itertools import pairwise

import pytest

import bpe
from bpe.analysis import encoding, step_tables
from bpe.display.run import make_run
from bpe.teaching.texts.examples import PROSE, TEXTBOOK

BYTES = bpe.train("", 0).tokenizer()


def numbers(sentence):
    return list(map(int, re.findall(r"\d+", sentence)))


def test_figures_count_bytes_and_not_characters():
    summary = encoding.summarise(BYTES, BYTES.explain("né 你"))
    assert list(summary.figures.values()) == ["4", "7", "2", "7", "1.00"]
    assert not summary.lossy
    labels = list(encoding.summarise(BYTES, BYTES.explain("a")).figures)
    assert not any(label.endswith("s") for label in labels)  # there is one of each


def test_each_loss_is_named():
    tokenizer = TEXTBOOK["sennrich"].trace().tokenizer()
    said = encoding.summarise(tokenizer, tokenizer.explain("low  z")).round_trip
    assert all(part in said for part in ("5", "(z)", "dropped", "marker"))


def test_hidden_characters_and_nfc_are_priced_in_tokens():
    costs = encoding.hidden_costs(BYTES, "a\u200b\u200b\u00a0e\u0301", True)
    assert [list(row.values())[3:] for row in costs.rows] == [
        [2, "E2 80 8B", 3, 6],
        [1, "C2 A0", 2, 1],
    ]
    assert numbers(costs.sentences[-1]) == [11, 12]  # in NFC, and now
    assert len(costs.sentences) == 2


def test_terminal_codes_are_priced_whole():
    costs = encoding.hidden_costs(BYTES, "\x1b[1;31mno\x1b[0m", True)
    assert numbers(costs.sentences[1]) == [2, 2, 13]  # codes; tokens without them, and now


@pytest.mark.parametrize(
    "code",
    [
        "\x1b]0;title\x07",
        "\x1b]8;;a.b\x1b\\",
        "\x1bPq#0\x1b\\",
        "\x1b(B",
        "\x1b7",
        "\x1bc",
        "\x9b1m",
    ],
)
def test_every_kind_of_terminal_code_is_priced(code):
    costs = encoding.hidden_costs(BYTES, f"a{code}b", True)
    assert numbers(costs.sentences[1])[:2] == [1, 2]


def test_a_word_that_comes_back_with_its_closing_space_is_no_cause_for_a_warning():
    tokenizer = TEXTBOOK["sennrich"].trace().tokenizer()
    assert not encoding.summarise(tokenizer, tokenizer.explain("lowest")).lossy
    assert encoding.summarise(tokenizer, tokenizer.explain("lowz")).lossy


def test_decoding_counts_the_bytes_of_the_text_and_not_of_the_tokens():
    tokenizer = TEXTBOOK["sennrich"].trace().tokenizer()
    decoded = encoding.decode(tokenizer, tokenizer.encode("low"))
    assert (decoded.text, numbers(decoded.remark)) == ("low ", [1, 4])
    words = bpe.train_words("to be", end=None)
    assert numbers(encoding.decode(words, words.encode("to be")).remark) == [2, 5]


def test_decoding_says_when_the_encoder_would_give_other_ids(real):
    gpt2 = real("gpt2")
    assert "[15496, 11]" in encoding.decode(gpt2, [1544, 18798, 11]).recut
    assert not encoding.decode(gpt2, [15496, 11]).recut
    assert not encoding.decode(gpt2, [447]).recut  # half a character is no text to encode
    long = encoding.decode(gpt2, [262] * 20 + [220, 1169]).recut  # " the" as " " and "the"
    assert numbers(long) == [21, 262]  # the position, and the ids from there


def test_start_and_end_tokens_are_no_sign_of_other_ids(data):
    model = bpe.load(data / "families" / "small-bpe.model")
    for add_ends in (False, True):
        assert not encoding.decode(model, model.encode("the cat", add_ends=add_ends)).recut


def test_the_word_table_is_the_textbooks():
    example = TEXTBOOK["jurafsky-earlier"]
    run = make_run(tuple(example.corpus.items()), example.settings)
    assert step_tables.word_table(run, 2).to_numpy().tolist() == [
        [5, "l o w _"],
        [2, "l o w e s t _"],
        [6, "n e w er_"],
        [3, "w i d er_"],
        [2, "n e w _"],
    ]


def heat_map(text):
    """Its left tokens, its right tokens and its counts."""
    drawn = step_tables.pair_charts(bpe.train(text, 0), 0).heat_map.to_dict()
    layout = drawn["layout"]
    return layout["yaxis"]["ticktext"], layout["xaxis"]["ticktext"], drawn["data"][0]["z"]


def test_the_charts_of_pairs_hold_their_counts_with_left_tokens_as_rows():
    bars = step_tables.pair_charts(bpe.train("abab", 0), 0).bars.to_dict()
    assert bars["layout"]["xaxis"]["ticktext"] == ["a + b", "b + a"]
    assert bars["data"][0]["y"] == [2, 1]
    assert heat_map("abab") == (["a", "b"], ["b", "a"], [[2, None], [None, 1]])


def test_the_heat_map_has_every_pair_of_its_tokens():
    text = "".join(filter(str.isalpha, PROSE.encode("ascii", "ignore").decode()))
    (lefts, rights, grid), counts = heat_map(text), Counter(pairwise(text))
    assert grid == [[counts.get((a, b)) for b in rights] for a in lefts]
