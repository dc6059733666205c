import csv
import io
import zlib
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpe
from bpe import limits
from bpe.analysis import counts, curve, held_out
from bpe.analysis.report import described
from bpe.engine.pipeline.splits import as_split
from bpe.engine.training.settings import Settings
from bpe.teaching.texts.examples import PROSE

HUGS = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}
texts = st.text("aab é\n", min_size=1, max_size=60)
options = st.fixed_dictionaries(
    {
        "split": st.sampled_from(["none", "whitespace", "gpt2"]),
        "alphabet": st.sampled_from(["bytes", "characters"]),
        "end_of_word": st.sampled_from([None, "_"]),
        "specials": st.sampled_from([(), ("b\n",)]),
    }
)


def hugs():
    return bpe.train(HUGS, 3, alphabet="characters")  # u+g, u+n, h+ug


@given(texts, texts, options)
def test_the_held_out_curve_equals_encoding_again_at_each_size(text, other, options):
    trace = bpe.train(text, **options)
    measured = held_out.measure(trace.tokenizer(), other + "a")
    again = [len(trace.tokenizer(k).encode(other + "a")) for k in range(len(trace.steps) + 1)]
    assert measured.tokens.tolist() == again


@given(texts, options)
def test_pair_and_token_counts_equal_counting_again(text, options):
    trace = bpe.train(text, 8, **options)
    recounted = [trace.log.pair_counts(k) for k in range(len(trace.steps) + 1)]
    for pair in set().union(*recounted):
        assert counts.pair_history(trace, pair).tolist() == [at.get(pair, 0) for at in recounted]
    ids = Counter(trace.tokenizer().encode(text))
    assert counts.token_counts(trace).tolist() == [ids[id] for id in range(len(trace.log.tokens))]
    for figures in (counts.winners(trace), counts.frequencies(trace), curve.sizes(trace, 8)):
        assert figures.sentence.endswith(".")
    assert counts.pair_histories(trace, []).sentence.endswith(".")


def test_the_ratios_of_the_hugging_face_example():
    held = held_out.measure(hugs().tokenizer(), "hug")
    table = curve.ratios(held_out.of_trace(hugs(), held)).table
    assert table["training tokens"].tolist() == [113, 93, 77, 62]
    assert table["held-out ratio"].tolist() == [1, 1.5, 1.5, 3]


def test_the_step_from_which_no_pair_repeats():
    assert held_out.no_repeats(bpe.train("aaabdaaabac", split="none")) == 3  # XdXac
    assert held_out.no_repeats(bpe.train("aaabdaaabac", 2, split="none")) is None
    assert held_out.no_repeats(bpe.train("abc")) == 0


def test_overfitting_shows_and_is_said():
    result = held_out.of_share(PROSE, Settings(merges=600), 20, limits.APP)
    last = curve.ratios(result).table.iloc[-1]
    assert last["training ratio"] > 1.5 * last["held-out ratio"]
    trace = bpe.train("ab ab ab cd cd ef", split="whitespace")
    sentence = curve.ratios(
        held_out.of_trace(trace, held_out.measure(trace.tokenizer(), "ab"))
    ).sentence
    assert sentence.endswith("gains nothing from any merge after number 1.")


@pytest.mark.parametrize(
    ("options", "cause"), [({"merges": 2}, "limit on merges"), ({"min_count": 16}, "minimum count")]
)
def test_no_conclusion_is_drawn_from_a_run_that_a_setting_cut_short(options, cause):
    trace = bpe.train(HUGS, **options)  # h + ug still occurs 15 times
    measured = held_out.of_trace(trace, held_out.measure(trace.tokenizer(), "hug"))
    for figures in (curve.ratios(measured), curve.sizes(trace, None)):
        assert f"Training stopped at the {cause}" in figures.sentence
        assert "gains nothing" not in figures.sentence


def test_a_text_is_cut_between_words_and_never_inside_a_special_token():
    kept, held = held_out.set_aside(PROSE, 20)
    assert kept + held == PROSE
    assert held[0] == " "
    assert len(held) == pytest.approx(len(PROSE) / 5, abs=10)
    assert held_out.set_aside("a" * 48 + "<|x|>" + "a" * 47, 50, ["<|x|>"])[0] == "a" * 48


@pytest.mark.parametrize("source", ["aaabdaaabac", "", (("low", 1), ("lower", 1))])
def test_too_little_text_is_explained(source):
    with pytest.raises(bpe.BPEError, match="too little text to hold any out"):
        held_out.set_aside(source, 20)


def test_a_pick_that_only_the_held_out_part_has_is_left_out():
    settings = Settings(merges=3, picks=(("x", "y"),))
    assert held_out.of_share("ab " * 60 + "xy", settings, 20, limits.APP).merges == 2


def test_a_pair_loses_to_the_merge_that_overlaps_it():
    figures = counts.pair_histories(hugs(), ["70+75"])
    assert figures.table["p + u"].tolist() == [17, 12, 0, 0]
    assert figures.sentence.startswith("Merge 2, “u + n”, cut the count of “p + u” from 12 to 0")


def test_tokens_are_ranked_by_frequency():
    table = counts.named(hugs(), counts.frequencies(hugs()).table)
    assert table["token"].tolist() == ["p", "un", "hug", "s", "ug", "b"]
    assert table["count"].tolist() == [17, 16, 15, 5, 5, 4]


def test_the_size_in_bits_counts_ids_and_the_table():
    text = "ab" * 8
    table = curve.sizes(bpe.train(text, split="none"), curve.zlib_bits(text)).table
    # 16 ids of 8 bits; then 8, 4, 2 and 1 ids of 9 bits, with 18 bits for each merge.
    assert table["total bits"].tolist() == [128, 90, 72, 72, 81]
    assert table["vocabulary size"][curve.smallest(table)] == 258
    assert table["zlib bits"][0] == 8 * len(zlib.compress(text.encode()))


def test_an_alphabet_of_characters_is_paid_for():
    # Seven letters and the unknown token make 3 bits an id.
    assert curve.sizes(hugs(), None).table["total bits"][0] == 113 * 3 + 7 * 8


def test_bytes_characters_words_and_bpe():
    trace = bpe.train("low low lot", 2)
    held = held_out.measure(trace.tokenizer(), "low olé")
    baselines = curve.baselines("low low lot", "low olé")
    table = curve.side_by_side(baselines, held_out.of_trace(trace, held), held).table
    assert table["vocabulary size"].tolist() == [256, 6, 3, 258]
    assert table["held-out tokens"].tolist() == [8, 7, 2, 6]
    assert table["unknown share"].tolist() == [0, 1 / 7, 1 / 2, 0]


def test_figures_download_with_their_settings():
    settings = replace(hugs().log.settings, split=as_split("none"))
    data = counts.winners(hugs()).csv(described(settings))
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    assert [(row["count"], row["split"]) for row in rows] == [
        (n, "none") for n in ("20", "16", "15")
    ]
