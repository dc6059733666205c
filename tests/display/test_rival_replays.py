"""What the player is given for WordPiece and Unigram training."""

import json

import pytest

import bpe
from bpe.display import player
from bpe.display.legend import as_json
from bpe.display.run import lay_out
from bpe.teaching.texts.examples import HIDDEN, OPENING_TEXT
from tests.display.frames import bars, facts

# The Hugging Face course's corpus, and the pieces that its Unigram chapter starts from.
HUGS = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}
PIECES = ["h", "u", "g", "hu", "ug", "p", "pu", "n", "un", "b", "bu", "s", "hug", "gs", "ugs"]


def test_wordpiece_shows_the_fraction_and_why_the_most_frequent_pair_loses():
    replay = lay_out(bpe.train_wordpiece(HUGS, 4))
    assert facts(replay, 0) == "[##g] [##s] [##gs] 5 20 5 1/20 [##u] [##g] 20 36 20 1/36"
    assert bars(replay, 0)[:3] == [
        ("##g ##s", "1/20", "next"),
        ("h ##u", "1/36", ""),
        ("##u ##g", "1/36", "most frequent"),
    ]
    assert facts(replay, 1).endswith("1/36 6")  # six pairs tie


def test_a_hand_pick_and_the_most_frequent_pair_always_have_bars():
    replay = lay_out(bpe.train_wordpiece(OPENING_TEXT, 1, picks=[("##e", "##r")]))
    (_, best, _), *others = bars(replay, 0)
    assert [mark for _, _, mark in others[7:]] == ["next", "most frequent"]
    assert best in facts(replay, 0).split()


def test_unigram_shows_the_costs_the_new_cuts_and_the_loss():
    replay = lay_out(bpe.train_unigram(HUGS, 8, PIECES, picks=["hug"]))
    assert [bar[1:] for bar in bars(replay, 0)] == [("0", "tied")] * 7 + [("23.51", "next")]
    # The cost is 10 × (4.990 − 2.639), and the cheapest piece would have cost 0.
    assert facts(replay, 0).startswith("[hug] 23.51 10 4.990 2.639 “hug” 0 “hug” [h] [ug] 169.80 ")


def test_the_recuts_of_a_page_give_each_steps_tokens():
    text = f"{OPENING_TEXT} <s> {HIDDEN}"
    trace = bpe.train_unigram(text, specials=["<s>"])
    replay = lay_out(trace, text)
    stretch = replay.pages.stretch(0, replay.legend(), replay.total)
    names = trace.tokenizer(0).token
    for k in (0, len(trace.steps) // 2, len(trace.steps)):
        ids = {cell: id for cell, id in enumerate(stretch["ids"]) if stretch["gaps"][cell]}
        for recut in (recut for recut in stretch["recuts"] if recut["step"] <= k):
            ids = {cell: id for cell, id in ids.items() if not recut["start"] < cell < recut["end"]}
            ids[recut["start"]] = recut["id"]
        drawn = [names(id) for _, id in sorted(ids.items()) if id >= 0]
        cuts = trace.tokens(k) | {"<s>": [b"<s>"]}
        words = (word if word == "<s>" else f"▁{word}" for word in text.split())
        assert drawn == [piece for word in words for piece in cuts[word]]


@pytest.mark.parametrize("text", ["", "a", "aaaa [UNK] <unk>", HIDDEN])
@pytest.mark.parametrize("train", [bpe.train_wordpiece, bpe.train_unigram])
def test_every_step_can_be_sent_to_the_player(train, text):
    replay = lay_out(train(text), text)
    built = json.loads(as_json(player.build(replay, range(replay.total + 1), 0)))
    marks = [[bar["mark"] for bar in frame["candidates"]] for frame in built["frames"]]
    assert [row.count("next") for row in marks] == [1] * replay.total + [0]
    assert {line["phase"] for line in built["code"]} >= {"survey", "choice", "result"}


def test_a_short_text_is_trained_until_its_words_are_cut_and_the_player_says_when():
    trace = bpe.train_unigram(OPENING_TEXT)
    first = next(k for k in range(len(trace.steps)) if trace.tokens(k) != trace.tokens(0))
    replay = lay_out(trace)
    assert facts(replay, 0).endswith(f" {first}")
    assert [replay.frame(k).idle for k in range(first)] == [True] * (first - 1) + [False]
