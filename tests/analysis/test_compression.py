import csv
import io
import re
import zlib
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpe
from bpe.analysis import ceiling, counts, curve, held_out
from bpe.analysis.report import described
from bpe.display.sentences import STOPPED_AT
from bpe.engine.models.alphabet import new_alphabet
from bpe.engine.models.bpe import Ranks
from bpe.engine.pipeline.splits import as_split
from bpe.engine.training.settings import Settings
from bpe.engine.training.trace import StopReason
from bpe.teaching.texts import corpora
from bpe.teaching.texts.examples import PROSE
from bpe.teaching.texts.languages import PASSAGES

HUGS = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}
# The second has a gap in its ids, and tokens that only a look-up of a whole chunk gives.
RANKS = {byte: bytes([byte]) for byte in range(256)} | {300: b"aab", 301: b" aa"}
BASES = [
    bpe.train("aab é ab", 3, specials=["b\n"]).tokenizer(),
    bpe.Tokenizer(RANKS, (), (), (as_split("gpt2"),), Ranks(new_alphabet("bytes"), RANKS, True)),
]
texts = st.text("aab é\n", min_size=1, max_size=60)
options = st.fixed_dictionaries(
    {
        "split": st.sampled_from(["none", "whitespace", "gpt2"]),
        "alphabet": st.sampled_from(["bytes", "characters"]),
        "end_of_word": st.sampled_from([None, "_"]),
        "specials": st.sampled_from([(), ("b\n",)]),
    }
) | st.fixed_dictionaries({"base": st.sampled_from(BASES)})


def advice(trace, held):
    """The numbers that follow the two ratios and the merges: steps to stop at, and percentages."""
    return re.findall(r"\d(?:[\d,.]*\d)?", curve.ratios(trace, held).sentence)[3:]


def hugs():
    return bpe.train(HUGS, 3, alphabet="characters")  # u+g, u+n, h+ug


@given(texts, texts, options)
def test_the_held_out_curve_equals_encoding_again_at_each_size(text, other, options):
    trace = bpe.train(text, **options)
    measured = held_out.measure(trace, other + "a")
    again = [len(trace.tokenizer(k).encode(other + "a")) for k in range(len(trace.steps) + 1)]
    assert measured.tokens.tolist() == again
    assert trace.log.vocabulary_size(len(trace.steps)) == len(trace.tokenizer())


@given(texts, options)
def test_pair_and_token_counts_equal_counting_again(text, options):
    trace = bpe.train(text, 8, **options)
    recounted = [trace.log.pair_counts(k) for k in range(len(trace.steps) + 1)]
    for pair in set().union(*recounted):
        assert counts.pair_history(trace, pair).tolist() == [at.get(pair, 0) for at in recounted]
    tokenizer = trace.tokenizer()
    ids = Counter(id for id in tokenizer.encode(text) if id not in tokenizer.special_ids)
    assert counts.token_counts(trace).tolist() == [ids[id] for id in range(len(trace.log.tokens))]


@pytest.mark.parametrize("text", ["aa", "aaaa", "é", "aab aa b\n é"])
@pytest.mark.parametrize("options", [{}, {"end_of_word": "_"}, {"base": BASES[1]}])
def test_the_smallest_runs_have_every_report(text, options):
    trace = bpe.train(text, **options)
    assert counts.winners(trace).table["count"].tolist() == [step.count for step in trace.steps]
    assert counts.frequencies(trace).table["count"].sum() == trace.steps[-1].corpus_tokens
    assert len(curve.sizes(trace, text).table) == len(trace.steps) + 1
    assert counts.pair_histories(trace, trace.steps).table.iloc[-1, 1:].sum() == 0


def test_the_ratios_of_the_hugging_face_example():
    held = held_out.measure(hugs(), "hug")
    table = curve.ratios(hugs(), held).table
    assert table["training tokens"].tolist() == [113, 93, 77, 62]
    assert table["held-out ratio"].tolist() == [1, 1.5, 1.5, 3]


def test_the_step_from_which_no_pair_repeats():
    assert curve.no_repeats(bpe.train("aaabdaaabac", split="none")) == 3  # XdXac
    assert curve.no_repeats(bpe.train("aaabdaaabac", 2, split="none")) is None
    assert curve.no_repeats(bpe.train("abc")) == 0


def test_overfitting_shows():
    last = curve.ratios(*held_out.of_share(PROSE, Settings(merges=600), 20)).table.iloc[-1]
    assert last["training ratio"] > 1.5 * last["held-out ratio"]


@pytest.mark.parametrize(
    ("text", "costs"),
    [
        ("ab", ["1"]),  # 2, 1, 1, 1 tokens
        ("ab " * 7 + "cd cd ef", ["2", "10"]),  # 20, 13, 11, 10
        ("xy", []),
    ],
)
def test_the_advice_is_what_stopping_costs(text, costs):
    trace = bpe.train("ab ab ab cd cd ef", split="whitespace")
    assert advice(trace, held_out.measure(trace, text)) == costs


def test_the_advice_does_not_depend_on_the_order_of_a_mixed_file():
    hindi = "\n".join(PASSAGES[name] for name in ("Hindi", "Russian", "Arabic")) * 2
    code = corpora.code()[:20_000]
    one, other = (
        int(advice(*held_out.of_share(text, Settings(min_count=2), 20))[-2].replace(",", ""))
        for text in (f"{hindi}\n{code}", f"{code}\n{hindi}")
    )
    assert one == pytest.approx(other, 0.2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"merges": 2}, StopReason.REACHED), ({"min_count": 16}, StopReason.MIN_COUNT)],
)
def test_no_conclusion_is_drawn_from_a_run_that_a_setting_cut_short(options, cause):
    trace = bpe.train(HUGS, **options)  # h + ug still occurs 15 times
    held = held_out.measure(trace, "hug")
    assert advice(trace, held) == []
    for report in (curve.ratios(trace, held), curve.sizes(trace, ())):
        assert STOPPED_AT[cause] in report.sentence


@pytest.mark.parametrize("gap", ["\n", "\r\n", " "])
@pytest.mark.parametrize("percent", [5, 20, 50])
def test_whole_lines_or_words_are_held_out_from_all_through_a_text(gap, percent):
    lines = [f"{'line ' * (gap != ' ')}{n}" for n in range(3000)]
    kept, held = (
        part.strip().split(gap) for part in held_out.divide_text(gap.join(lines), percent, "")
    )
    assert sorted(kept + held) == sorted(lines)
    thirds = Counter(int(line.split()[-1]) // 1000 for line in held)
    assert [thirds[n] for n in range(3)] == pytest.approx([10 * percent] * 3, rel=0.15)


def test_a_special_token_is_never_cut():
    parts = held_out.set_aside("aa<|x y|>" * 200, 50, Settings(specials=("<|x y|>",)))
    assert sum(part.count("<|x y|>") for part in parts) == 200


@given(texts, options)
def test_the_ceiling_is_where_training_to_the_very_end_arrives(text, options):
    early = curve.ratios(bpe.train(text, 1, **options), None).table
    fewest = len(bpe.train(text, **options).tokenizer().encode(text))
    assert early["ceiling"][0] == len(text.encode()) / max(fewest, 1)


def test_a_split_that_cuts_hindi_at_its_vowel_signs_is_found_out():
    text = PASSAGES["Hindi"]
    better = ceiling.better_split(text, Settings().pretokenizer)
    assert better.name == "o200k"
    for split, most in (("gpt2", better.now), ("o200k", better.lifted)):
        tokenizer = bpe.train(text, split=split).tokenizer()
        assert most == len(text.encode()) / len(tokenizer.encode(text))
    assert better.word in text.split()
    assert len(better.chunks_now) > len(better.chunks_lifted) == 1
    assert better.word in better.sentence


@pytest.mark.parametrize(
    ("text", "split"),
    [(PROSE, "gpt2"), (PASSAGES["Hindi"], "o200k"), (PASSAGES["Hindi"], "none"), ("", "gpt2")],
    ids=["English", "lifted", "unsplit", "empty"],
)
def test_no_other_split_is_offered_where_it_would_gain_little(text, split):
    assert ceiling.better_split(text, Settings(split=as_split(split)).pretokenizer) is None


def test_a_sample_is_small_and_comes_from_all_through_a_stream():
    sample, blocks = ceiling.Sample(), ["a" * 300_000, "b" * 300_000, "c" * 300_000]
    assert list(sample.taken_from(blocks)) == blocks
    assert len(sample.text) <= 64_000
    assert all(sample.text.count(letter) > 0.3 * len(sample.text) for letter in "abc")


@pytest.mark.parametrize("source", ["aaabdaaabac", "", (("low", 1), ("lower", 1))])
def test_too_little_text_is_explained(source):
    with pytest.raises(bpe.BPEError, match="20%"):
        held_out.set_aside(source, 20, Settings())


def test_a_pick_that_the_training_part_lacks_is_left_out():
    settings = Settings(merges=3, picks=(("x", "y"),), loose_picks=True)  # as the app makes them
    assert len(held_out.of_share("ab " * 60, settings, 20)[0].steps) == 2


def test_a_pair_loses_to_the_merge_that_overlaps_it():
    figures = counts.pair_histories(hugs(), [counts.followable(hugs())["70+75"]])
    assert figures.table["p + u"].tolist() == [17, 12, 0, 0]
    assert re.findall(r"\d+|. \+ .", figures.sentence) == ["2", "u + n", "p + u", "12", "0"]


def test_tokens_are_ranked_by_frequency():
    table = counts.frequencies(hugs()).table
    assert table["token"].tolist() == ["p", "un", "hug", "s", "ug", "b"]
    assert table["count"].tolist() == [17, 16, 15, 5, 5, 4]


def test_the_size_in_bits_counts_ids_and_the_table():
    text = "ab" * 8
    report = curve.sizes(bpe.train(text, split="none"), text)
    table = report.table
    # 16 ids of 8 bits; then 8, 4, 2 and 1 ids of 9 bits, with 18 bits for each merge.
    assert table["total bits"].tolist() == [128, 90, 72, 72, 81]
    assert report.chart.to_dict()["layout"]["shapes"][0]["x0"] == 258  # where the least is marked
    assert table["zlib bits"][0] == 8 * len(zlib.compress(text.encode()))


def test_an_alphabet_of_characters_is_paid_for():
    # Seven letters and the unknown token make 3 bits an id.
    assert curve.sizes(hugs(), ()).table["total bits"][0] == 113 * 3 + 7 * 8


def test_bytes_characters_words_and_bpe():
    trace = bpe.train("low low lot", 2)
    held = held_out.measure(trace, "low olé")
    table = curve.units("low low lot", "low olé", 258, held).table
    assert table["vocabulary size"].tolist() == [256, 6, 3, 258]
    assert table["held-out tokens"].tolist() == [8, 7, 2, 6]
    assert table["unknown share"].tolist() == [0, 1 / 7, 1 / 2, 0]


def test_units_of_a_table_follow_its_counts():
    test = ("hug", 3), ("zz", 2)
    table = curve.units(tuple(HUGS.items()), test, 11, held_out.measure(hugs(), test)).table
    assert table["held-out tokens"].tolist() == [13, 13, 5, 7]
    assert table["unknown"].tolist() == [0, 4, 2, 4]


def test_figures_download_with_their_settings():
    settings = replace(hugs().log.settings, split=as_split("none"))
    data = counts.winners(hugs()).csv(described(settings) | {"corpus": "=a"})
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    assert [(row["count"], row["training: split"]) for row in rows] == [
        (n, "none") for n in ("20", "16", "15")
    ]
    assert rows[0]["corpus"] == "'=a"  # so that no spreadsheet runs it
