from collections import Counter
from itertools import pairwise

import pytest

import bpe
from bpe.analysis import encoding, step_tables
from bpe.display.run import make_run
from bpe.teaching.texts.examples import PROSE, TEXTBOOK

BYTES = bpe.train("", 0).tokenizer()


def test_figures_count_bytes_and_not_characters():
    summary = encoding.summarise(BYTES, BYTES.explain("né 你"))
    assert list(summary.figures.values()) == ["4", "7", "2", "7", "1.00"]
    assert not summary.lossy
    assert list(encoding.figures(BYTES.explain("a")))[:4] == [
        "character",
        "byte",
        "pre-token",
        "token",
    ]


def test_each_loss_is_named():
    tokenizer = TEXTBOOK["sennrich"].trace().tokenizer()
    said = encoding.losses(tokenizer, tokenizer.explain("low  z"))
    assert all(part in said for part in ("character 5", "characters (z)", "dropped", "marker"))


def test_hidden_characters_and_nfc_are_priced_in_tokens():
    costs = encoding.hidden_costs(BYTES, "a\u200b\u200b\u00a0e\u0301", True)
    assert [list(row.values())[3:] for row in costs.rows] == [
        [2, "E2 80 8B", 3, 6],
        [1, "C2 A0", 2, 1],
    ]
    assert "11 instead of 12 tokens" in costs.sentences[-1]
    assert len(costs.sentences) == 2


def test_terminal_codes_are_priced_whole():
    costs = encoding.hidden_costs(BYTES, "\x1b[1;31mno\x1b[0m", True)
    assert "2 terminal codes, this text would take 2 instead of 13" in costs.sentences[1]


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
    assert "1 terminal code, this text would take 2 instead" in costs.sentences[1]


def test_a_word_that_comes_back_with_its_closing_space_is_no_cause_for_a_warning():
    tokenizer = TEXTBOOK["sennrich"].trace().tokenizer()
    assert not encoding.summarise(tokenizer, tokenizer.explain("lowest")).lossy
    assert encoding.summarise(tokenizer, tokenizer.explain("lowz")).lossy


def test_decoding_counts_the_bytes_of_the_text_and_not_of_the_tokens():
    tokenizer = TEXTBOOK["sennrich"].trace().tokenizer()
    decoded = encoding.decode(tokenizer, tokenizer.encode("low"))
    assert (decoded.text, decoded.remark) == ("low ", "1 token, 4 bytes.")
    words = bpe.train_words("to be", end=None)
    assert encoding.decode(words, words.encode("to be")).remark == "2 tokens, 5 bytes."


def test_decoding_says_when_the_encoder_would_give_other_ids(real):
    gpt2 = real("gpt2")
    assert "[15496, 11]" in encoding.decode(gpt2, [1544, 18798, 11]).recut
    assert not encoding.decode(gpt2, [15496, 11]).recut
    assert not encoding.decode(gpt2, [447]).recut  # half a character is no text to encode
    long = encoding.decode(gpt2, [262] * 20 + [220, 1169]).recut  # " the" as " " and "the"
    assert "position 21" in long and "[262]" in long


def test_start_and_end_tokens_are_no_sign_of_other_ids(data):
    model = bpe.load(data / "families" / "small-bpe.model")
    for add_ends in (False, True):
        assert not encoding.decode(model, model.encode("the cat", add_ends=add_ends)).recut


def test_the_charts_of_pairs_hold_their_counts():
    pairs = step_tables.leading_pairs(bpe.train("abab", 0), 0)
    assert list(step_tables.bars(pairs).data[0].y) == [2, 1]
    assert step_tables.heat_map(pairs).data[0].z.diagonal().tolist() == [2, 1]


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


def test_the_heat_map_has_left_tokens_as_rows():
    pairs = step_tables.leading_pairs(bpe.train("abab", 0), 0)
    assert (pairs.names, pairs.counts) == (["a + b", "b + a"], [2, 1])
    assert (pairs.lefts, pairs.rights, pairs.grid) == (
        ["a", "b"],
        ["b", "a"],
        [[2, None], [None, 1]],
    )


def test_the_heat_map_has_every_pair_of_its_tokens():
    text = "".join(filter(str.isalpha, PROSE.encode("ascii", "ignore").decode()))
    pairs, counts = step_tables.leading_pairs(bpe.train(text, 0), 0), Counter(pairwise(text))
    assert pairs.grid == [[counts.get((a, b)) for b in pairs.rights] for a in pairs.lefts]
