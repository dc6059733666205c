import json
import re

import pytest

import bpe
from bpe.display import player
from bpe.display.encoded import Encoded
from bpe.display.encoding_replays import encoding_replay
from bpe.display.legend import Legend
from bpe.display.run import make_run
from bpe.display.training_replays import training_replay
from bpe.engine.pipeline.splits import as_split
from bpe.engine.training.settings import Settings
from bpe.teaching.texts.examples import TEXTBOOK

HUG = tuple(TEXTBOOK["hugging-face"].corpus.items())


def training(source, split="gpt2", **settings):
    return training_replay(make_run(source, Settings(split=as_split(split), **settings)))


def encoding(tokenizer, text):
    return encoding_replay(Encoded(tokenizer, tokenizer.explain(text)))


def words(replay, sentence):
    tokenizer = replay.legend().tokenizer

    def spelled(part):
        if isinstance(part, str):
            return part
        (value,) = part.values()
        return tokenizer.token(value).decode() if "token" in part else value

    return "".join(map(spelled, sentence))


def said(replay, step):
    return words(replay, replay.frame(step)["sentence"])


def bars(replay, step):
    return [
        (words(replay, [{"token": id} for id in bar["tokens"]]), bar["figure"], bar["mark"] or None)
        for bar in replay.frame(step)["candidates"]
    ]


def test_the_first_sentence_gives_the_count_by_word_and_explains_the_id():
    assert said(training(HUG), 0) == (
        "Next: u + g → ug. It occurs 20 times = 10 in hug + 5 in pug + 5 in hugs. "
        "The new token gets id 256, because the single bytes have 0 to 255."
    )


@pytest.mark.parametrize(
    ("attached", "numbers"), [(False, ["257", "0", "255", "256"]), (True, ["512", "0", "511"])]
)
def test_a_marker_is_not_counted_among_the_bytes(attached, numbers):
    sentence = said(training(HUG, end_of_word="_", attach_end=attached), 0)
    assert re.findall(r"\d+", sentence.partition(" id ")[2]) == numbers


def test_the_sentence_gives_the_tie_and_the_overlap():
    replay = training("aaabdaaabac", split="none", ties="lowest-ids")
    assert "4 times. They overlap, so only 2" in said(replay, 0)
    assert "2 pairs tie; this one has the lowest ids" in said(replay, 1)


def test_a_count_in_many_words_names_those_that_hold_most():
    replay = training(tuple((f"ab{letter}", n) for n, letter in enumerate("cdefgh", 1)))
    assert "21 times = 6 in abh + 5 in abg + 4 in abf + 6 in 3 other words." in said(replay, 0)


def test_the_winner_and_its_ties_are_marked_and_both_are_right_answers():
    replay = training((("ab", 3), ("cd", 3), ("ef", 1)))
    assert bars(replay, 0) == [("ab", "3", "next"), ("cd", "3", "tied"), ("ef", "1", None)]
    assert [bar["best"] for bar in replay.frame(0)["candidates"]] == [True, True, False]


@pytest.mark.parametrize(("pair", "count"), [("bz", "13"), ("mz", "2")])
def test_a_pair_picked_by_hand_has_the_marked_bar_however_rare_it_is(pair, count):
    source = tuple((f"{letter}z", 14 - n) for n, letter in enumerate("abcdefghijklm"))
    replay = training(source, picks=(tuple(pair),))
    assert [bar for bar in bars(replay, 0) if bar[2]] == [(pair, count, "next")]
    chosen = [bar["tokens"] for bar in replay.frame(0)["candidates"] if bar["mark"] == "next"]
    assert chosen == [list(pair.encode())]
    assert "picked by hand: the best has 14." in said(replay, 0)


def test_sennrichs_figure_needs_one_pick_so_undo_takes_back_one():
    example = TEXTBOOK["sennrich-figure"]
    run = make_run(tuple(example.corpus.items()), example.settings)
    assert [(s.left + s.right).decode() for s in run.trace.steps] == ["r·", "lo", "low", "er·"]
    assert (len(example.settings.picks), run.by_hand, run.trace.steps[0].tied) == (1, [1], 5)


def test_the_vocabulary_names_the_unknown_token_that_the_book_does_not_count():
    figures = training(HUG, alphabet="characters").frame(3)["figures"]
    assert figures["in vocabulary, with <unk>"] == "11"  # the course has 10


def test_an_encoding_names_each_merge_by_its_number_in_training():
    # CS336 learns: s t, e st, o w, l ow, w est, n e.
    replay = encoding(TEXTBOOK["cs336"].trace().tokenizer(6), "nest nest")
    assert [said(replay, step) for step in range(3)] == [
        "Next: s + t → st (id 256), in 2 places. This is merge 1: "
        "of the pairs here, it was learned first.",
        "Next: e + st → est (id 257), in 2 places. This is merge 2: "
        "of the pairs here, it was learned first.",
        "Done: 4 tokens. No two neighbours make a pair that was learned.",
    ]
    assert bars(replay, 0) == [("st", "merge 1", "next"), ("ne", "merge 6", None)]
    assert replay.change(2)["label"] == "merge 2"
    alone = encoding(TEXTBOOK["cs336"].trace().tokenizer(6), "ne")
    assert said(alone, 0).endswith("1 place. This is merge 6: no other pair here was ever learned.")


def test_a_merge_keeps_its_number_in_a_file_of_ranks(tmp_path):
    with pytest.warns(UserWarning, match="split"):
        bpe.save(bpe.train("abc abc ab", 2).tokenizer(), tmp_path / "a.tiktoken", "tiktoken")
    tokenizer = bpe.load(tmp_path / "a.tiktoken", split="gpt2")
    assert bars(encoding(tokenizer, "abc"), 0) == [("ab", "merge 1", "next")]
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
