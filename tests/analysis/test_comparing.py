import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpe
from bpe.analysis import parity, runs, tallies, three_algorithms
from bpe.display.run import make_run
from bpe.display.sentences import STOPPED_AT
from bpe.engine.training.settings import Settings
from bpe.engine.training.trace import StopReason
from bpe.formats.parallel_text import read_parallel_text
from bpe.teaching.texts.languages import PASSAGES


def both(text, varied, choice, **options):
    first = bpe.train(text, **options)
    return first, make_run(text, runs.second_settings(first, varied, choice)).trace


def facts(sentence):
    """What a sentence quotes, and its numbers."""
    return [quoted or number for quoted, number in re.findall(r"“(.*?)”|(\d+(?:\.\d+)?)", sentence)]


def costs(passages, **tokenizers):
    found = tallies.tally_files(tokenizers, {name: [text] for name, text in passages.items()})
    return parity.costs(found, "English")


def test_wikipedias_example_parts_at_a_tie():
    first, second = both("aaabdaaabac", "ties", "lowest-ids", merges=3, split="none")
    # At merge 2, two pairs are tied.
    assert facts(runs.reason(first, second, "ties")) == ["2", "aa + a", "a + b", "2"]
    assert runs.merges(first, second)["agreement"].tolist() == ["same", "differs", "differs"]
    assert runs.only_in(first, second) == runs.only_in(second, first) == [257]  # aaa; ab
    assert runs.shares(first, second).table["count"].tolist() == [2, 1, 1]  # both have aa, aaab


def test_another_split_counts_other_pairs():
    reason = runs.reason(*both("a b a c a d", "split", "none", merges=1), "split")
    assert facts(reason)[-3:] == ["a + ␣", "3", "0"]  # its count in B, and in A


def test_another_alphabet_has_other_pairs_and_as_many_merges():
    first, second = both("éa éa é", "alphabet", "bytes", vocab_size=5, alphabet="characters")
    assert len(first.steps) == len(second.steps) == 1
    assert facts(runs.reason(first, second, "alphabet"))[-3:] == ["⟨C3⟩ + ⟨A9⟩", "3", "0"]


def test_a_text_that_holds_its_own_marker_still_gets_a_reason():
    marked = {"split": "whitespace", "alphabet": "characters", "end_of_word": "_"}
    # The chunk is _ a _, so _ + a and a + _ tie at 2.
    reason = runs.reason(*both("_a _a", "ties", "greatest", **marked), "ties")
    assert facts(reason) == ["1", "_ + a", "a + _", "2"]
    # Whitespace keeps each of the three _ with its a, and GPT-2's split ends a chunk after it.
    first, second = both("_ _a _a _a", "split", "gpt2", **marked)
    assert facts(runs.reason(first, second, "split"))[-2:] == ["_ + _", "4"]


def test_a_run_that_stops_first_says_why():
    reason = runs.reason(*both("ab ab", "split", "whitespace"), "split")
    assert facts(reason) == ["1"]
    assert STOPPED_AT[StopReason.NO_PAIRS] in reason


@given(st.text("ab é", max_size=30), st.sampled_from(["ties", "split", "alphabet"]), st.data())
def test_every_pair_of_runs_gets_a_reason(text, varied, data):
    choice = data.draw(st.sampled_from(runs.alternatives(bpe.train("").log.settings, varied)[1:]))
    first, second = both(text, varied, choice)
    assert runs.reason(first, second, varied).endswith(".")
    assert runs.shares(first, second).sentence.endswith(".")


@pytest.mark.parametrize("more", [0, 4])
def test_three_algorithms_reach_one_size_from_alphabets_of_their_own(more):
    words = three_algorithms.shared_words("low low low lower newest newest newest widest", ())
    tokenizers = three_algorithms.train_all(words.counts, words.smallest_size + more, "first-seen")
    table = three_algorithms.compression(words.counts, tokenizers).table
    assert table["vocabulary size"].tolist() == [12 + more] * 3  # l n w, 8 with ##, and unknown
    assert table["pieces learned"].tolist() == [1 + more, more, 1 + more]


def test_a_text_without_spaces_is_compared_in_parts():
    words = three_algorithms.shared_words("あい" * 10_000, ())
    assert words.counts == (("あい" * 50, 200),)
    for tokenizer in three_algorithms.train_all(words.counts, 6, "first-seen").values():
        assert tokenizer.unknown_id not in tokenizer.model.encode("あい" * 50)


def test_cost_is_relative_to_english_and_blank_where_the_text_is_lost():
    passages = {"Greek": "τσάι", "English": "tea!"}
    figures = costs(passages, bytes=bpe.train("").tokenizer(), words=bpe.train_words("tea!"))
    assert figures.table["relative"].fillna(0).tolist() == [2, 0, 1, 1]
    assert facts(figures.sentence) == ["2.0", "bytes", "1.0", "4", "bytes"]  # English takes 4
    lost = costs(passages, words=bpe.train_words("cake"))
    assert lost.chart is None
    assert "words" not in facts(parity.bytes_mislead(lost.table, "English"))


@pytest.mark.parametrize(
    ("name", "cost"), [("gpt2", 8.5), ("cl100k_base", 5.4), ("o200k_base", 1.6)]
)
def test_hindi_in_the_universal_declaration(real, data, name, cost):
    passages, _ = read_parallel_text((data / "corpora/udhr.csv").read_text("utf-8"))
    table = costs(
        {name: passages[name] for name in ("English", "Hindi")}, real=real(name)
    ).table.set_index("language")
    assert table["relative"]["Hindi"] == pytest.approx(cost, abs=0.1)


def test_bytes_per_token_is_shown_to_mislead():
    tokenizer = bpe.train("चा चा", 5, split="whitespace").tokenizer()
    table = costs({"English": "t", "Hindi": "चाचा"}, mine=tokenizer).table
    # Hindi has 6 bytes in a token and English 1, yet Hindi takes twice the tokens.
    assert facts(parity.bytes_mislead(table, "English"))[-4:] == ["mine", "6.0", "1.0", "2.0"]


def test_training_on_a_mix_narrows_the_gap_for_its_languages():
    table = parity.train_on_mix(tuple(PASSAGES.items()), ("English", "Hindi"), 300).table
    alone, mixed = table[table["language"] == "Hindi"]["relative"]
    assert mixed < alone / 2


def test_blank_lines_are_not_what_a_mix_is_tested_on():
    passages = ("English", "a\nb\n\nc"), ("Greek", "é\né\n\né")
    assert parity.train_on_mix(passages, ("Greek",), 1).table["tokens"].tolist() == [1, 1, 2, 1]


def test_a_table_too_short_to_train_on_is_explained():
    with pytest.raises(bpe.BPEError, match="three rows"):
        parity.train_on_mix((("English", "tea"), ("French", "thé")), ("French",), 9)


def test_two_runs_can_go_on_from_one_tokenizer():
    base = bpe.train("ab", 1).tokenizer()
    first, second = both("ab c ab d ab e", "split", "none", merges=1, base=base)
    assert runs.merges(first, second).loc[0, ["run A", "run B"]].tolist() == ["␣ + ab", "ab + ␣"]
    assert facts(runs.reason(first, second, "split"))[-3:] == ["ab + ␣", "3", "0"]
    with pytest.raises(bpe.BPEError, match="alphabet"):
        runs.second_settings(first, "alphabet", "characters")


def test_a_pick_keeps_its_step_in_another_alphabet():
    first = make_run("aa aa aa bc", Settings(2, picks=(None, ("b", "c")))).trace
    settings = runs.second_settings(first, "alphabet", "characters")
    assert runs.first_difference(first, make_run("aa aa aa bc", settings).trace) is None


def test_one_unknown_token_that_hides_much_of_a_passage_takes_away_its_cost():
    words = bpe.train_words("hug")
    passages = {"English": "hug hug", "Thai": "hug " * 20 + "x" * 40}
    table = costs(passages, words=words).table
    assert table.loc[1, ["tokens", "unknown tokens"]].tolist() == [21, 1]  # but 40% of its bytes
    assert table["relative"].isna().tolist() == [False, True]


def test_a_large_corpus_is_cut_down_to_what_unigram_takes():
    words = three_algorithms.shared_words(" ".join(f"{n:040}" for n in range(252)), ())
    assert (len(words.counts), words.left_out) == (250, 2)
