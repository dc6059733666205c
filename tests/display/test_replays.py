import json

import pytest

import bpe
from bpe.display import player
from bpe.display.encoded import Encoded, encoding_replay
from bpe.display.legend import Legend
from bpe.display.run import make_run
from bpe.engine.pipeline.splits import as_split
from bpe.engine.training.settings import Settings
from bpe.teaching.texts.examples import TEXTBOOK
from tests.display.frames import bars, facts

HUG = tuple(TEXTBOOK["hugging-face"].corpus.items())


def training(source, split="gpt2", **settings):
    return make_run(source, Settings(split=as_split(split), **settings))


def encoding(tokenizer, text):
    return encoding_replay(Encoded(tokenizer, tokenizer.explain(text)))


def test_the_first_sentence_gives_the_count_by_word_and_explains_the_id():
    assert facts(training(HUG), 0) == "[u] [g] [ug] 20 10 “hug” 5 “pug” 5 “hugs” 256 0 255"


@pytest.mark.parametrize(("attached", "ids"), [(False, " 257 0 255 256"), (True, " 512 0 511")])
def test_a_marker_is_not_counted_among_the_bytes(attached, ids):
    assert facts(training(HUG, end_of_word="_", attach_end=attached), 0).endswith(ids)


def test_the_sentence_gives_the_tie_and_the_overlap():
    replay = training("aaabdaaabac", split="none", ties="lowest-ids")
    assert facts(replay, 0) == "[a] [a] [aa] 4 2 256 0 255"  # 4 are counted, and 2 merged
    assert facts(replay, 1) == "[a] [b] [ab] 2 2 257"  # it occurs twice, and 2 pairs tie


def test_a_count_in_many_words_names_those_that_hold_most():
    replay = training(tuple((f"ab{letter}", n) for n, letter in enumerate("cdefgh", 1)))
    assert "21 6 “abh” 5 “abg” 4 “abf” 6 3 " in facts(replay, 0)


@pytest.mark.parametrize("word", ["aa<token>7</token>", "aa&lt;</word>", "aa\x00\r\n&#0;"])
def test_a_word_that_looks_like_a_tag_is_quoted_as_it_is(word):
    assert facts(training(((word, 1), ("aa", 5))), 0).startswith(f"[a] [a] [aa] 6 1 “{word}” 5")


def test_the_last_sentence_gives_the_tokens_after_and_before():
    assert facts(training(HUG, merges=3), 3) == "3 62 113"  # the merges save 20 + 16 + 15


def test_the_winner_and_its_ties_are_marked_and_both_are_right_answers():
    replay = training((("ab", 3), ("cd", 3), ("ef", 1)))
    assert bars(replay, 0) == [("a b", "3", "next"), ("c d", "3", "tied"), ("e f", "1", "")]
    assert [bar.best for bar in replay.frame(0).candidates] == [True, True, False]


@pytest.mark.parametrize(("pair", "count"), [("b z", "13"), ("m z", "2")])
def test_a_pair_picked_by_hand_has_the_marked_bar_however_rare_it_is(pair, count):
    source = tuple((f"{letter}z", 14 - n) for n, letter in enumerate("abcdefghijklm"))
    replay = training(source, picks=(tuple(pair.split()),))
    assert [bar for bar in bars(replay, 0) if bar[2]] == [(pair, count, "next")]
    assert "” 14 256" in facts(replay, 0)  # the count of the pair that was passed over


def test_sennrichs_figure_needs_one_pick_so_undo_takes_back_one():
    example = TEXTBOOK["sennrich-figure"]
    run = make_run(tuple(example.corpus.items()), example.settings)
    assert [(s.left + s.right).decode() for s in run.trace.steps] == ["r·", "lo", "low", "er·"]
    assert (len(example.settings.picks), run.trace.by_hand, run.trace.steps[0].tied) == (1, [1], 5)


def test_the_vocabulary_names_the_unknown_token_that_the_book_does_not_count():
    figures = training(HUG, alphabet="characters").frame(3).figures
    assert figures["in vocabulary, with <unk>"] == "11"  # the course has 10


def test_an_encoding_names_each_merge_by_its_number_in_training():
    # CS336 learns: s t, e st, o w, l ow, w est, n e.
    replay = encoding(TEXTBOOK["cs336"].trace().tokenizer(6), "nest nest")
    assert [facts(replay, step) for step in range(3)] == [
        "[s] [t] [st] 256 2 1",  # its id, its places and its number
        "[e] [st] [est] 257 2 2",
        "4",
    ]
    assert bars(replay, 0) == [("s t", "merge 1", "next"), ("n e", "merge 6", "")]
    assert replay.change(2)[0] == "merge 2"


@pytest.mark.filterwarnings("ignore:.*split")
def test_a_merge_keeps_its_number_in_a_file_of_ranks(tmp_path):
    bpe.save(bpe.train("abc abc ab", 2).tokenizer(), tmp_path / "a.tiktoken", "tiktoken")
    tokenizer = bpe.load(tmp_path / "a.tiktoken", split="gpt2")
    assert bars(encoding(tokenizer, "abc"), 0) == [("a b", "merge 1", "next")]
    assert Legend(tokenizer).origin(257).merge == 2


def lit(replay):
    return [(line["phase"], line["text"].strip()) for line in replay.code if line["phase"]]


def test_each_phase_lights_its_own_lines_of_the_reference():
    assert lit(training(HUG)) == [
        ("survey", "counts = count_pairs(corpus)"),
        ("choice", "pair = choose(counts)"),
        ("result", "corpus = {merge(chunk, pair): times for chunk, times in corpus.items()}"),
        ("result", "merges.append(pair)"),
    ]
    assert lit(encoding(bpe.train("ab").tokenizer(), "ab")) == [
        ("survey", "candidates = [pair for pair in pairwise(chunk) if pair in ranks]"),
        ("choice", "pair = min(candidates, key=ranks.__getitem__)"),
        ("result", "chunk = merge(chunk, pair)"),
    ]


def test_a_window_lists_the_steps_before_it_and_describes_their_tokens():
    replay = training("the quick brown fox jumps over the lazy dog and the other dogs too")
    built = json.loads(json.dumps(player.build(replay, range(32, 35), 0)))
    assert list(map(int, built["changes"])) == list(range(2, 36))
    assert {str(id) for id in range(257, 291)} <= set(built["legend"]["tokens"])
